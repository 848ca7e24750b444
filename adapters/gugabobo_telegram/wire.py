"""The fields of an update that are read.

aiogram's own types refuse a whole update over one field that is new to them, and cannot be had
until aiogram has loaded.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

KINDS = ["message", "edited_message", "callback_query"]


class Wire(BaseModel):
    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)


class Peer(Wire):
    """A user or a chat."""

    id: int
    type: str = ""
    is_bot: bool = False
    title: str = ""
    first_name: str = ""
    last_name: str = ""

    @property
    def name(self) -> str:
        return self.title or f"{self.first_name} {self.last_name}".strip() or str(self.id)


class File(Wire):
    file_id: str
    file_name: str = ""
    mime_type: str | None = None
    file_size: int | None = None
    emoji: str = ""


class Excerpt(Wire):
    text: str


class Entity(Wire):
    url: str = ""
    """Only a `text_link` has one: the address behind its words."""


class Message(Wire):
    model_config = ConfigDict(extra="allow")

    message_id: int
    chat: Peer
    sender: Peer | None = Field(None, alias="from")
    sender_chat: Peer | None = None
    date: int = 0
    edit_date: int = 0
    text: str = ""
    caption: str = ""
    entities: list[Entity] = []
    caption_entities: list[Entity] = []
    message_thread_id: int | None = None
    is_topic_message: bool = False
    reply_to_message: "Message | None" = None
    quote: Excerpt | None = None
    media_group_id: str | None = None
    photo: list[File] = []
    voice: File | None = None
    audio: File | None = None
    document: File | None = None
    sticker: File | None = None
    migrate_to_chat_id: int | None = None
    migrate_from_chat_id: int | None = None

    @property
    def author(self) -> Peer | None:
        """Beside `sender_chat`, `from` is a placeholder that all anonymous senders share."""
        return self.sender_chat or self.sender

    @property
    def words(self) -> str:
        return self.text or self.caption or (self.sticker.emoji if self.sticker else "")

    @property
    def hidden_links(self) -> list[str]:
        urls = dict.fromkeys(entity.url for entity in (*self.entities, *self.caption_entities))
        return [url for url in urls if url and url not in self.words]

    def first_of(self, *fields: str) -> str | None:
        """The first of these other fields that the message has."""
        others: dict[str, Any] = self.model_extra or {}
        return next((name for name in fields if others.get(name) not in (None, False)), None)


class Press(Wire):
    id: str
    sender: Peer = Field(alias="from")
    message: Message | None = None
    data: str = ""


class Update(Wire):
    update_id: int
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: Press | None = None

    @property
    def chat_id(self) -> int | None:
        pressed = self.callback_query.message if self.callback_query else None
        message = self.message or self.edited_message or pressed
        return message.chat.id if message else None
