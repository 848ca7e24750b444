from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped
from gugabobo.messaging.messages import Address


class DeliveryStatus(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"  # only for a message that must never be repeated
    SENT = "sent"
    FAILED = "failed"
    UNKNOWN = "unknown"
    WITHHELD = "withheld"  # replies are turned off


IS_NOTICE = text("topic IS NOT NULL")


class Delivery(Stamped):
    __tablename__ = "deliveries"
    __table_args__ = (
        Index(None, "status", "id"),
        Index("ix_deliveries_notices", "id", sqlite_where=IS_NOTICE, postgresql_where=IS_NOTICE),
    )

    platform: Mapped[str]
    chat_id: Mapped[str]
    is_group: Mapped[bool]
    thread_id: Mapped[str | None]
    message: Mapped[Json]
    topic: Mapped[str | None] = mapped_column(index=True)
    """What it is about, like `approval:3`. A reply in a conversation has none."""
    once: Mapped[bool]
    """After a send with an unknown outcome, give up rather than risk a repeat."""
    status: Mapped[DeliveryStatus]
    parts_sent: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]
    """When its first part became visible."""
    error: Mapped[str | None]

    @property
    def address(self) -> Address:
        return Address.model_validate(self, from_attributes=True)


class SentMessage(Stamped):
    """The platform's id for a part of a delivery, so that a quote leads back to it."""

    __tablename__ = "sent_messages"
    __table_args__ = (Index(None, "platform", "chat_id", "message_id"),)

    delivery_id: Mapped[int] = mapped_column(
        ForeignKey("deliveries.id", ondelete="CASCADE"), index=True
    )
    platform: Mapped[str]
    chat_id: Mapped[str]
    message_id: Mapped[str]
