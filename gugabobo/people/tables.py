from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json, Stamped
from gugabobo.people.roles import Role


class Person(Stamped):
    __tablename__ = "persons"

    display_name: Mapped[str]
    merged_into_person_id: Mapped[int | None] = mapped_column(index=True)


class Account(Stamped):
    __tablename__ = "channel_accounts"
    __table_args__ = (UniqueConstraint("platform", "user_id"),)

    person_id: Mapped[int] = mapped_column(ForeignKey("persons.id"), index=True)
    platform: Mapped[str]
    user_id: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    role: Mapped[Role] = mapped_column(default=Role.USER)
    """What was given with `access set`. Owners named in the settings are never stored as such."""
    wrong_codes: Mapped[int] = mapped_column(default=0)
    wrong_code_at: Mapped[datetime | None]

    @property
    def label(self) -> str:
        return f"{self.platform}:{self.user_id}"


class BlockedGroup(Base):
    __tablename__ = "blocked_groups"

    platform: Mapped[str] = mapped_column(primary_key=True)
    chat_id: Mapped[str] = mapped_column(primary_key=True)


class LinkCode(Stamped):
    """A link in the making. The row goes when the link is made or given up."""

    __tablename__ = "account_link_codes"

    issuer_id: Mapped[int] = mapped_column(ForeignKey("channel_accounts.id"), index=True)
    code_hash: Mapped[str | None] = mapped_column(unique=True)
    """Emptied when the code is entered."""
    claimant_id: Mapped[int | None] = mapped_column(ForeignKey("channel_accounts.id"))
    confirmer_id: Mapped[int | None] = mapped_column(ForeignKey("channel_accounts.id"))
    """Whichever of the two has the higher role, while the link waits for its word."""
    expires_at: Mapped[datetime]


class AuditEntry(Stamped):
    __tablename__ = "audit_logs"

    actor: Mapped[str]
    action: Mapped[str]
    target: Mapped[str]
    detail: Mapped[Json]
