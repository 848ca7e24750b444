from datetime import date, datetime

from sqlalchemy import Index, LargeBinary
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json, Stamped


class Conversation(Base):
    """Where a conversation stands. Each mark is a `Message.position`."""

    __tablename__ = "conversations"

    id: Mapped[str] = mapped_column(primary_key=True)
    updated_at: Mapped[datetime]
    edition: Mapped[str]
    """Changes whenever stored messages are moved or renumbered, which voids any copy of them."""
    size: Mapped[int]
    indexed: Mapped[int]
    """Messages before this one are in the search index."""
    fresh_from: Mapped[int]
    """Where `/new` was last said."""
    summarised: Mapped[int]
    """The summary stands for the messages from `fresh_from` up to this one."""
    unsummarised_tokens: Mapped[int]
    window_from: Mapped[int]
    """The first message that a turn replays."""
    window_tokens: Mapped[int]
    summary: Mapped[str]
    summary_updated_at: Mapped[datetime | None]


class Message(Stamped):
    __tablename__ = "messages"
    __table_args__ = (Index(None, "conversation_id", "position"),)

    conversation_id: Mapped[str]
    position: Mapped[int]
    """0, 1, 2… within the conversation, with no gaps."""
    day: Mapped[date]
    """By the local clock, which is how people name it in a search."""
    source: Mapped[str]
    user_id: Mapped[str]
    name: Mapped[str]
    role: Mapped[str]
    content: Mapped[str]
    tokens: Mapped[int]
    wire: Mapped[list[Json]]
    """How it is replayed, with reasoning and tool calls. Empty if role and content say it all."""


class Postings(Base):
    """The search index: the positions, within one block of a conversation, that hold a term."""

    __tablename__ = "search_postings"
    __table_args__ = ({"sqlite_with_rowid": False},)

    conversation_id: Mapped[str] = mapped_column(primary_key=True)
    term: Mapped[str] = mapped_column(primary_key=True)
    block: Mapped[int] = mapped_column(primary_key=True)
    positions: Mapped[bytes] = mapped_column(LargeBinary)


class Memory(Stamped):
    __tablename__ = "memory_items"
    # People name a memory by its number, so a number is never given out twice.
    __table_args__ = (Index(None, "subject"), {"sqlite_autoincrement": True})

    subject: Mapped[str]
    """A conversation, or `global`."""
    memory_type: Mapped[str]
    content: Mapped[str]
    importance: Mapped[int]
    source: Mapped[str]
    updated_at: Mapped[datetime]
