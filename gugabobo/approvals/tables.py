from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped

MERGE, DRAFT = "merge", "draft"
"""The kinds that have stricter ways to be answered than by a card's number."""
HANDOVER = "handover"
"""The kind that starts a task on an item. Its subject is `owner/name#12`, in lower case."""


class ApprovalStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    VOID = "void"  # what was shown is no longer what would happen
    USED = "used"


class Approval(Stamped):
    __tablename__ = "approvals"
    __table_args__ = (
        Index(None, "kind", "subject"),
        Index(None, "status", "kind"),
        Index(None, "status", "id"),
        Index(None, "kind", "id"),
    )

    kind: Mapped[str]
    """`merge`, `draft`, `issue`, `push`, and so on."""
    subject: Mapped[str]
    fingerprint: Mapped[str]
    summary: Mapped[str]
    """One line, for lists."""
    payload: Mapped[Json]
    status: Mapped[ApprovalStatus] = mapped_column(default=ApprovalStatus.PENDING)
    only_person: Mapped[int | None]
    only_conversation: Mapped[str | None]
    """Where it is listed, for `only_person` alone to decide. Unset, any owner may."""
    expires_at: Mapped[datetime | None]
    actor_platform: Mapped[str | None]
    actor_user_id: Mapped[str | None]
    decided_at: Mapped[datetime | None]
    detail: Mapped[str | None]

    @property
    def topic(self) -> str:
        """The topic of the deliveries that carry its card."""
        return f"approval:{self.id}"

    @property
    def attachment_topic(self) -> str:
        """Of a file that is sent ahead of its card."""
        return f"attachment:{self.id}"

    @property
    def name(self) -> str:
        """What people call its subject."""
        return str(self.payload.get("name", self.subject))

    @property
    def is_merge(self) -> bool:
        return self.kind == MERGE

    @property
    def is_draft(self) -> bool:
        return self.kind == DRAFT

    @property
    def number(self) -> int:
        """What a reply calls it. A draft goes by the draft's own id."""
        return int(self.subject.removeprefix("draft:")) if self.is_draft else self.id
