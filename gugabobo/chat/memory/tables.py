from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from gugabobo.db import Json, Stamped


class Message(Stamped):
    __tablename__ = "messages"
    __table_args__ = (Index(None, "conversation_id", "id"),)

    conversation_id: Mapped[str]
    source: Mapped[str]
    user_id: Mapped[str]
    name: Mapped[str]
    role: Mapped[str]
    content: Mapped[str]
    wire: Mapped[list[Json]]
    """How it is replayed to the model. An answer includes its reasoning and tool calls."""
    tokens: Mapped[int]
