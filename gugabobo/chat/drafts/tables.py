from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped


class DraftKind(StrEnum):
    MESSAGE = "message"
    FILE = "file"
    GUIDANCE = "guidance"


class DraftStatus(StrEnum):
    PENDING = "pending"
    CANCELLED = "cancelled"
    CONFIRMED = "confirmed"
    STARTED = "started"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Draft(Stamped):
    __tablename__ = "outbound_drafts"

    approval_id: Mapped[int | None] = mapped_column(ForeignKey("approvals.id"), unique=True)
    conversation_id: Mapped[str] = mapped_column(index=True)
    actor_platform: Mapped[str]
    actor_user_id: Mapped[str]
    report_to: Mapped[Json | None]
    """The `Address` that hears the outcome. The terminal and the dashboard have none."""
    kind: Mapped[DraftKind]
    recipient: Mapped[str]
    """As the owner is shown it."""
    content: Mapped[str]
    details: Mapped[Json]
    """What carrying it out needs, by kind."""
    expires_at: Mapped[datetime]
    status: Mapped[DraftStatus] = mapped_column(default=DraftStatus.PENDING)
    error: Mapped[str | None]

    def state(self, now: datetime) -> str:
        expired = self.status == DraftStatus.PENDING and self.expires_at < now
        return "expired" if expired else self.status.value
