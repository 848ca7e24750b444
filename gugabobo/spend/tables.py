from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Stamped


class ModelCall(Stamped):
    __tablename__ = "model_calls"
    __table_args__ = (Index(None, "created_at"),)

    purpose: Mapped[str]
    """`chat`, `summary`, `review`, `evaluation`, `fix`, and so on."""
    task_id: Mapped[int | None] = mapped_column(index=True)
    person_id: Mapped[int | None]
    model: Mapped[str]
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    cached_tokens: Mapped[int]
    cost_usd: Mapped[float]


class DaySpend(Base):
    """Running totals, so that checking the budget never adds up a day's calls."""

    __tablename__ = "day_spend"

    day: Mapped[str] = mapped_column(primary_key=True)
    total_usd: Mapped[float]
    guests_usd: Mapped[float]
