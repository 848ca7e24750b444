"""What an update means to the core."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from gugabobo.messaging import Address, Attachment, Event, Inbound, Moved, Quote
from gugabobo_telegram.wire import File, Message, Press, Update

Kind = Literal["image", "voice", "document"]
PLATFORM = "telegram"
SECOND_HAND = ("forward_origin", "forward_date", "via_bot", "is_automatic_forward")
UNREADABLE = (
    *("animation", "video", "video_note", "story", "paid_media", "rich_message"),
    *("venue", "location", "contact", "poll", "dice", "checklist", "game"),
)
CORRECTION_SECONDS = 300
_COMMAND = re.compile(r"([/／]\w+)(?:[@＠](\w+))?(?![\w/])", re.ASCII)


@dataclass(frozen=True)
class Reader:
    bot_id: str
    username: str
    menu: Collection[str]
    """In a group, a command that names no bot is ours only if it is one of these."""

    def read(self, update: Update) -> Event | None:
        event_id = f"{self.bot_id}:{update.update_id}"
        if update.callback_query:
            return self._press(event_id, update.callback_query)
        if message := update.message:
            return _move(message) or self._message(event_id, message, edited=False)
        if (message := update.edited_message) and _is_correction(message):
            return self._message(event_id, message, edited=True)
        return None

    def _message(self, event_id: str, message: Message, *, edited: bool) -> Inbound | None:
        author, attachments = message.author, _attachments(message)
        # Two bots that answered each other would never stop.
        if author is None or author.is_bot or not (message.words or attachments):
            return None
        if (addressed := self._addressed(message.words)) is None:
            return None
        text, mentioned = addressed
        quoted = _replied_to(message)
        quote = self._quote(quoted) if quoted else None
        if excerpt := message.quote:
            quote = (quote or Quote(message_id="")).model_copy(update={"text": excerpt.text})
        return Inbound(
            address=_address(message),
            event_id=event_id,
            message_id=str(message.message_id),
            user_id=str(author.id),
            user_name=author.name,
            text=text,
            hidden_links=tuple(message.hidden_links),
            attachments=attachments,
            album=None if edited else message.media_group_id,
            written_at=message.date or None,
            quote=quote,
            mentioned=mentioned,
            original=not (edited or message.sender_chat or message.first_of(*SECOND_HAND)),
        )

    def _addressed(self, text: str) -> tuple[str, bool] | None:
        """The text without the bot's name, and whether it calls the bot. None for another's."""
        called = False
        if command := _COMMAND.match(text):
            name, bot = command.groups()
            if bot and bot.lower() != self.username.lower():
                return None
            text, called = name + text[command.end() :], bool(bot) or name.lower() in self.menu
        if self.username and "@" in text:
            mention = rf"(?<!\w)@{re.escape(self.username)}(?!\w) ?"
            text, mentions = re.subn(mention, "", text, flags=re.ASCII | re.IGNORECASE)
            called = called or mentions > 0
        return text.strip(), called

    def _press(self, event_id: str, press: Press) -> Inbound | None:
        if not (press.message and press.data):
            return None
        return Inbound(
            address=_address(press.message),
            event_id=event_id,
            message_id=str(press.message.message_id),
            user_id=str(press.sender.id),
            user_name=press.sender.name,
            text=press.data,
            quote=self._quote(press.message).model_copy(update={"from_bot": True}),
            mentioned=True,
        )

    def _quote(self, message: Message) -> Quote:
        author = message.author
        from_bot = author is not None and str(author.id) == self.bot_id
        return Quote(
            message_id=str(message.message_id),
            text="\n".join([message.words, *([] if from_bot else message.hidden_links)]),
            author=author.name if author else "",
            from_bot=from_bot,
            attachments=() if from_bot else _attachments(message),
        )


def _is_correction(message: Message) -> bool:
    """Telegram also reports edits as a live location moves, and as hidden fields of old messages
    change. Neither calls for an answer."""
    return bool(message.words) and 0 <= message.edit_date - message.date <= CORRECTION_SECONDS


def _replied_to(message: Message) -> Message | None:
    """Every post in a topic seems to answer the message that opened the topic."""
    quoted = message.reply_to_message
    return None if quoted is None or quoted.first_of("forum_topic_created") else quoted


def _address(message: Message) -> Address:
    # Ordinary replies carry a thread id too, and Telegram refuses a message sent to one.
    thread = message.message_thread_id if message.is_topic_message else None
    return Address(
        platform=PLATFORM,
        chat_id=str(message.chat.id),
        is_group=message.chat.type != "private",
        thread_id=str(thread) if thread else None,
    )


def _move(message: Message) -> Moved | None:
    old = message.migrate_from_chat_id or message.chat.id
    new = message.migrate_to_chat_id or message.chat.id
    if old == new:
        return None
    return Moved(platform=PLATFORM, old_chat_id=str(old), new_chat_id=str(new))


def _attachments(message: Message) -> tuple[Attachment, ...]:
    # An animation comes with a `document` too, so these are looked for first.
    if name := message.first_of(*UNREADABLE):
        return (Attachment(kind="other", ref="", name=name),)
    if message.photo:
        return (_attachment("image", message.photo[-1], "image/jpeg"),)
    if sound := message.voice or message.audio:
        return (_attachment("voice", sound, "audio/ogg"),)
    if file := message.document:
        return (_attachment("document", file),)
    return ()


def _attachment(kind: Kind, file: File, usual_type: str | None = None) -> Attachment:
    return Attachment(
        kind=kind,
        ref=file.file_id,
        name=file.file_name,
        media_type=file.mime_type or usual_type,
        size=file.file_size,
    )
