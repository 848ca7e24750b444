"""From OneBot's message events to the core's `Inbound`."""

from dataclasses import dataclass, field

from gugabobo.db import Json
from gugabobo.messaging import Address, Attachment, Inbound, Quote
from gugabobo_onebot import cards, media, segments
from gugabobo_onebot.segments import Segment

PLATFORM = "qq"
_SOMEONE_ELSES_WORDS = {"forward", "node", "json", "xml", "share", "markdown"}


class Malformed(ValueError):
    """Not a OneBot v11 event."""


@dataclass
class Content:
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    quote: Quote | None = None
    mentioned: bool = False
    original: bool = True


def address_of(event: Json) -> Address:
    # A temporary session is private, though it carries the `group_id` that it was opened from.
    is_group = event["message_type"] == "group"
    chat_id = _number(event["group_id" if is_group else "user_id"])
    return Address(platform=PLATFORM, chat_id=chat_id, is_group=is_group)


def name_of(event: Json) -> str:
    sender = event.get("sender") or {}
    return str(sender.get("card") or sender.get("nickname") or event.get("user_id", ""))


def inbound(event: Json) -> Inbound | None:
    """None for the bot's own messages, and for one that holds nothing."""
    user_id, self_id = _number(event["user_id"]), str(event["self_id"])
    if user_id == self_id:
        return None
    address = address_of(event)
    content = content_of(event["message"], self_id, address)
    if not (content.text or content.attachments or content.mentioned or content.quote):
        return None
    # A message id is a 31-bit hash, so alone it would sooner or later pass for a repeat.
    identity = (address.chat_id, user_id, event["message_id"], event.get("real_seq", ""))
    return Inbound(
        address=address,
        event_id=":".join(map(str, identity)),
        message_id=str(event["message_id"]),
        user_id=user_id,
        user_name=name_of(event),
        text=content.text,
        attachments=tuple(content.attachments),
        quote=content.quote,
        mentioned=content.mentioned,
        written_at=event.get("time"),
        original=content.original and not event.get("anonymous"),
    )


def content_of(message: object, self_id: str, where: Address) -> Content:
    content, words = Content(), []
    for segment in segments.read(message):
        if segment.type == "at" and str(segment.data["qq"]) == self_id:
            content.mentioned = True
        elif segment.type == "reply":
            content.quote = Quote(message_id=str(segment.data["id"]))
        elif (text := _as_text(segment)) is not None:
            words.append(text)
        else:
            content.attachments.append(media.attachment_of(segment, where))
        content.original &= segment.type not in _SOMEONE_ELSES_WORDS
    content.text = "".join(words).strip()
    return content


def as_line(message: Json, where: Address) -> str:
    """A forwarded message, with a word standing for each attachment."""
    content = content_of(message["message"], "", where)
    return " ".join([content.text, *(f"[{item.kind}]" for item in content.attachments)]).strip()


def _as_text(segment: Segment) -> str | None:
    match segment:
        case ("text", {"text": str(text)}):
            return text
        case ("at", {"qq": who}):
            return f"@{who}"
        case ("face", {"raw": {"faceText": str(name)}}) if name:
            return f"[{name.strip('/[]')}]"
        case ("face", _):
            return "[emoji]"
        case ("json", {"data": str(data)}):
            return cards.as_text(data)
    return None


def _number(value: str | int) -> str:
    return str(int(value))
