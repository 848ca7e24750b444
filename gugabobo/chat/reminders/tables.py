"""Both tables hang on an account, so linking and unlinking people move nothing."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Stamped
from gugabobo.messaging import Address


class Reminder(Stamped):
    __tablename__ = "reminders"
    # A number that was shown to someone must never come to mean another reminder.
    __table_args__ = ({"sqlite_autoincrement": True},)

    account_id: Mapped[int] = mapped_column(ForeignKey("channel_accounts.id"), index=True)
    user_name: Mapped[str]
    platform: Mapped[str]
    chat_id: Mapped[str]
    is_group: Mapped[bool]
    thread_id: Mapped[str | None]
    text: Mapped[str]
    cron: Mapped[str | None]
    due_at: Mapped[datetime]
    job_id: Mapped[int | None]

    @property
    def address(self) -> Address:
        return Address.model_validate(self, from_attributes=True)


class AccountZone(Stamped):
    __tablename__ = "account_zones"

    account_id: Mapped[int] = mapped_column(ForeignKey("channel_accounts.id"), index=True)
    name: Mapped[str]
