"""The contract for a chat platform. `config.platforms` says how an adapter registers one."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gugabobo.config import Settings
from gugabobo.config.platforms import platforms, subject_named
from gugabobo.config.settings.base import WAKE_WORDS
from gugabobo.db import Json
from gugabobo.errors import Outage, Refusal
from gugabobo.messaging.messages import Address, Attachment, Event, Outbound, Quote

if TYPE_CHECKING:
    from fastapi import APIRouter

Sink = Callable[[Event], Awaitable[None]]
"""Returns once the event is stored. Only then may the platform be told that it arrived.

Calls may overlap. A chat's events are stored in the order of the calls."""


class Undeliverable(Refusal):
    """The platform will never take this message."""


class OutcomeUnknown(Outage):
    """The message may or may not have arrived."""

    service = "channel"


class Unconfirmed(OutcomeUnknown):
    """The platform took it and gave no receipt, as it may for every try while all arrive."""


class ChatMoved(Exception):
    def __init__(self, chat_id: str) -> None:
        super().__init__(chat_id)
        self.chat_id = chat_id


@dataclass(frozen=True)
class Finding:
    """The result of one check, worded for the operator."""

    ok: bool
    text: str
    remedy: str = ""
    needs_rescue: bool = False
    """The platform could not be reached, so `init` asks for its `Platform.rescue` settings."""


class Channel(ABC):
    """An adapter writes the abstract methods. The rest suit a platform that has only plain text."""

    name: str
    """The name that its platform is registered under."""
    wake_words: Sequence[str] = WAKE_WORDS
    replies: bool = True
    """False when the channel's `*_REPLY_ENABLED` is off."""
    own_commands: Mapping[str, Outbound] = {}
    """Fixed answers that only this channel gives, each under a command like `/community`."""
    own_help: Mapping[str, str] = {}
    """The line that `/help` shows for each of those."""

    @abstractmethod
    async def receive(self, sink: Sink) -> None:
        """Poll, or register the webhook. Outlasts every fault, until it is cancelled."""

    @abstractmethod
    async def send(self, to: Address, part: Json) -> list[str]:
        """Send one part and give its message ids.

        Raises `Undeliverable`, `OutcomeUnknown`, `ChatMoved` or `Later`. Any other error means that
        nothing was sent.
        """

    @abstractmethod
    async def diagnose(self) -> list[Finding]:
        """Check the set-up against the platform, changing nothing."""

    def routes(self, sink: Sink) -> "APIRouter | None":
        """Webhooks and sockets. Each authenticates its caller."""
        return None

    def problem(self) -> str | None:
        """Why the channel is offline, or None."""
        return None

    def address_of(self, recipient: str, *, is_group: bool) -> Address | None:
        """Where a drafted message would go. None for what names nobody."""
        named = subject_named(f"{self.name}:{'group' if is_group else 'user'}:{recipient}")
        return Address(platform=self.name, chat_id=named.id, is_group=is_group) if named else None

    async def split(self, to: Address, message: Outbound) -> list[Json]:
        """Render a message as parts that are each valid alone."""
        parts: list[Json] = [{"text": "\n".join([message.text, *message.links])}]
        if attached := message.document:
            parts.append({"text": f"{attached.name}\n\n{attached.text}"})
        return parts

    async def edit(self, to: Address, message_id: str, message: Outbound) -> None:
        """Replace the text of a sent message and take its buttons away, where that is possible."""
        return

    def streams(self, to: Address) -> bool:
        """Whether `show_progress` can show text there."""
        return False

    async def show_progress(self, to: Address, turn: int, text: str) -> None:
        """Show typing or, given text, the answer so far. Leaves nothing behind. Never raises."""
        return

    async def fetch(self, attachment: Attachment, most_bytes: int) -> bytes:
        """Raises a `Refusal` for what is too large or cannot be had."""
        raise Refusal("messaging.no_attachments")

    async def read_quote(self, where: Address, quote: Quote) -> Quote:
        """Fill in the text, if it can be had."""
        return quote

    async def aclose(self) -> None:
        return


async def send_unrecorded(channel: Channel, to: Address, text: str) -> None:
    """Around the outbox: for a secret that must not be stored, or when nothing can be."""
    for part in await channel.split(to, Outbound(text=text)):
        await channel.send(to, part)


def load_channels(settings: Settings) -> dict[str, Channel]:
    return {
        name: each.create(settings) for name, each in platforms().items() if each.is_on(settings)
    }
