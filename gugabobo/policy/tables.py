from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json


class PolicyCopy(Base):
    """The last good files of a policy, for every process and across restarts."""

    __tablename__ = "policy_copies"

    source: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[str]
    files: Mapped[Json]
    """Base64, by path."""
    saved_at: Mapped[datetime]
