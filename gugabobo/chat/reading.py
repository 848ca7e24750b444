"""Turns a turn's messages, with what they quote and carry, into what the model reads."""

import asyncio
import json
import logging
from dataclasses import dataclass, field

from gugabobo import llm
from gugabobo.chat import masking
from gugabobo.chat.documents import text as documents
from gugabobo.chat.exchange import Exchange
from gugabobo.errors import Refusal, cause_of
from gugabobo.llm.endpoints import transcription_endpoint
from gugabobo.messaging import Attachment, Inbound, Quote
from gugabobo.people import Role

log = logging.getLogger(__name__)
MEGABYTE = 1 << 20
LARGEST_IMAGE = LARGEST_VOICE = 10 * MEGABYTE
PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")
"""What vision models take."""
MOST_ATTACHMENTS = 10
FETCH_SECONDS = 60


@dataclass(frozen=True)
class Heard:
    words: str
    """What was typed or spoken, for the record and for search."""
    shown: str
    """With the speaker, the quote and documents, for the model."""


def together(parts: list[Heard]) -> Heard:
    return Heard("\n".join(part.words for part in parts), "\n".join(part.shown for part in parts))


@dataclass
class Reading:
    exchange: Exchange
    meter: llm.Meter
    heard: list[Heard] = field(default_factory=list)
    images: list[bytes] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What could not be read and why, for the sender."""
    has_substance: bool = False
    attachments: int = 0
    document_chars: int = 0

    async def add(self, message: Inbound) -> None:
        carried = [await self._attachment(each) for each in message.attachments]
        if message.full_text.strip() or not carried:
            self.has_substance = True
        heard = self._whole(message, carried)
        if message.quote:
            quoted = await self._quote(message, message.quote)
            heard = Heard(heard.words, f"{quoted}\n{heard.shown}")
        self.heard.append(heard)

    def unopened(self, message: Inbound) -> Heard:
        """With nothing fetched, for a turn that had no model to read for."""
        unread = self.exchange.services.text("prompt.unread")
        return self._whole(message, [Heard(unread, unread) for _ in message.attachments])

    def _whole(self, message: Inbound, carried: list[Heard]) -> Heard:
        """Never shown as empty: a provider would refuse every turn that replayed it."""
        text = self.exchange.services.text
        if (typed := message.full_text).strip() or not carried:
            carried = [*carried, Heard(typed, typed.strip() or text("prompt.bare_call"))]
        shown = (whole := together(carried)).shown
        if not message.original:
            shown = f"{text('prompt.not_original')} {shown}"
        if message.address.is_group:
            shown = f"{message.user_name or message.user_id}: {shown}"
        return Heard(whole.words, shown)

    async def _quote(self, message: Inbound, quote: Quote) -> str:
        services, channel = self.exchange.services, self.exchange.channel
        if quote.text is None and channel:
            quote = await channel.read_quote(message.address, quote)
        if not (quote.text or quote.attachments):
            return services.text("prompt.quote_unread")
        carried = [(await self._attachment(each)).shown for each in quote.attachments]
        typed = masking.without_secrets(services.redact, quote.text or "")[: masking.LONGEST_QUOTE]
        words = "\n".join(filter(None, [*carried, typed]))
        if quote.from_bot:
            return services.text("prompt.quote_of_bot", text=_quoted(words))
        author = _quoted(masking.short_name(quote.author))
        return services.text("prompt.quote", author=author, text=_quoted(words))

    async def _attachment(self, attachment: Attachment) -> Heard:
        text = self.exchange.services.text
        readers = {"image": self._image, "voice": self._voice, "document": self._document}
        is_image = attachment.kind == "document" and attachment.media_type in PICTURES
        self.attachments += 1
        try:
            if self.attachments > MOST_ATTACHMENTS:
                raise Refusal("chat.too_many_attachments", most=MOST_ATTACHMENTS)
            if not (read := readers.get("image" if is_image else attachment.kind)):
                raise Refusal("chat.unreadable_kind")
            heard = await read(attachment)
        except Refusal as refusal:
            if (problem := refusal.render(text)) not in self.problems:
                self.problems.append(problem)
            return Heard(text("prompt.unread"), text("prompt.unread"))
        self.has_substance = True
        return heard

    async def _fetch(self, attachment: Attachment, most_bytes: int) -> bytes:
        if (attachment.size or 0) > most_bytes:
            raise Refusal("chat.too_large", megabytes=most_bytes // MEGABYTE)
        if (channel := self.exchange.channel) is None:
            raise Refusal("chat.not_fetched")
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                return await channel.fetch(attachment, most_bytes)
        except TimeoutError:
            raise Refusal("chat.not_fetched") from None

    async def _image(self, attachment: Attachment) -> Heard:
        from gugabobo.llm.media import takes_images

        services = self.exchange.services
        if not takes_images(services.settings):
            raise Refusal("chat.no_vision")
        self.images.append(await self._fetch(attachment, LARGEST_IMAGE))
        return Heard(services.text("prompt.image"), services.text("prompt.image"))

    async def _voice(self, attachment: Attachment) -> Heard:
        from gugabobo.llm.media import transcribe

        services = self.exchange.services
        if (endpoint := transcription_endpoint(services.settings)) is None:
            owner = self.exchange.actor.may(Role.OWNER)
            raise Refusal("chat.no_transcription_for_owner" if owner else "chat.no_transcription")
        audio = await self._fetch(attachment, LARGEST_VOICE)
        try:
            spoken = await transcribe(endpoint, self.meter, attachment.name or "voice.ogg", audio)
        except (llm.ModelError, llm.ModelRefusal) as error:
            log.warning("The transcription model failed: %s", error)
            if not self.exchange.may_hear_causes:
                raise Refusal("chat.transcription_failed") from error
            excuse = services.text("chat.transcription_failed")
            cause = cause_of(error, services.text)
            raise Refusal("chat.with_cause", excuse=excuse, cause=cause) from error
        if not spoken.strip():
            raise Refusal("chat.not_transcribed")
        words = masking.without_secrets(services.redact, spoken)[: services.settings.chat_max_chars]
        return Heard(words, services.text("prompt.voice", text=words))

    async def _document(self, attachment: Attachment) -> Heard:
        services = self.exchange.services
        name = masking.short_name(masking.without_secrets(services.redact, attachment.name))
        most = services.settings.chat_document_max_chars
        if (room := most - self.document_chars) <= 0:
            raise Refusal("chat.no_room_for_file", name=name, most=most)
        data = await self._fetch(attachment, documents.most_bytes(attachment))
        content = await documents.read(services, attachment, data, name, room)
        content = await asyncio.to_thread(masking.without_secrets, services.redact, content)
        self.document_chars += len(content)
        if len(content) > room:
            self.problems.append(services.text("chat.document_cut", name=name, most=room))
        key = "prompt.document_cut" if len(content) > room else "prompt.document"
        shown = services.text(key, name=_quoted(name), text=_quoted(content[:room]))
        return Heard(services.text("prompt.file", name=name), shown)


def _quoted(text: str) -> str:
    """As a JSON string, which nothing inside it can close."""
    return json.dumps(text, ensure_ascii=False)
