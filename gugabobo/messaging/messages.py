"""Messages, with nothing of any one platform in them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Address(Value):
    platform: str
    chat_id: str
    """In a private chat, the person's user id."""
    is_group: bool = False
    thread_id: str | None = None


class Attachment(Value):
    kind: Literal["image", "voice", "document", "other"]
    ref: str
    """What `Channel.fetch` needs. Never a credential: it is stored."""
    name: str = ""
    media_type: str | None = None
    size: int | None = None


class Quote(Value):
    message_id: str
    text: str | None = None
    """None where the platform does not send it along; `Channel.read_quote` may find it."""
    author: str = ""
    from_bot: bool = False
    attachments: tuple[Attachment, ...] = ()


class Inbound(Value):
    address: Address
    event_id: str
    """Unique on the platform, and the same when an event is delivered again."""
    message_id: str
    user_id: str
    user_name: str
    text: str
    """Without mentions of the bot, and with `/cmd@thisbot` as `/cmd`."""
    hidden_links: tuple[str, ...] = ()
    """The addresses behind linked words. The sender may not have seen them."""
    attachments: tuple[Attachment, ...] = ()
    album: str | None = None
    """Shared by attachments that were sent together, and arrive as a message each."""
    quote: Quote | None = None
    mentioned: bool = False
    """It names the bot, or is a command or a button press meant for it."""
    original: bool = True
    """The sender's own, unedited words: not forwarded, inline-bot or anonymous text."""
    written_at: float | None = None
    """Seconds since the epoch, by the platform's clock. It may reach us much later."""

    def with_links(self, words: str) -> str:
        """`text`, or free words out of it, with a line for each hidden link."""
        return "\n".join((words, *self.hidden_links))

    @property
    def full_text(self) -> str:
        return self.with_links(self.text)


class Moved(Value):
    """A group goes on under a new id."""

    platform: str
    old_chat_id: str
    new_chat_id: str


Event = Inbound | Moved


class Button(Value):
    label: str
    data: str | None = None
    """Comes back as the text of an `Inbound` that quotes the message. At most 64 bytes."""
    url: str | None = None


class Document(Value):
    name: str
    text: str


class Mention(Value):
    user_id: str
    name: str


class Outbound(Value):
    text: str
    markdown: bool = False
    """For a model's answers. Anything else is shown letter for letter."""
    reply_to: str | None = None
    mention: Mention | None = None
    """A member of the group, named before the text so that they are notified."""
    buttons: tuple[Button, ...] = ()
    """A channel with no buttons lists the links and drops the rest, so the text must suffice."""
    document: Document | None = None

    @property
    def links(self) -> list[str]:
        return [f"{button.label}: {button.url}" for button in self.buttons if button.url]
