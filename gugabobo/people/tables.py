from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped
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
    role: Mapped[Role] = mapped_column(default=Role.USER)
    """What was given with `access set`. Owners named in the settings are never stored as such."""


class AuditEntry(Stamped):
    __tablename__ = "audit_logs"

    actor: Mapped[str]
    action: Mapped[str]
    target: Mapped[str]
    detail: Mapped[Json]
