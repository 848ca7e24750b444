from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base


class Allowance(Base):
    """What a person, or a group, has used of its limits."""

    __tablename__ = "chat_allowances"

    conversation_id: Mapped[str] = mapped_column(primary_key=True)
    minute_began: Mapped[float]
    this_minute: Mapped[int]
    day: Mapped[str]
    this_day: Mapped[int]
