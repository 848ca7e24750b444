from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base


class Fate(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    UNMERGED = "unmerged"
    COMPLETED = "completed"
    NOT_PLANNED = "not_planned"


class Signal(Base):
    """What GitHub last showed of something that a task made."""

    __tablename__ = "outcome_signals"

    action_id: Mapped[int] = mapped_column(ForeignKey("task_actions.id"), primary_key=True)
    fate: Mapped[Fate | None]
    """Of the pull request or issue, where that says something about the task."""
    follow_ups: Mapped[int] = mapped_column(default=0)
    """Commits by people on a pull request that the task opened."""
    thumbs_up: Mapped[int] = mapped_column(default=0)
    thumbs_down: Mapped[int] = mapped_column(default=0)
    readable: Mapped[bool] = mapped_column(default=True)
    """False while GitHub says that it is gone or out of reach. The rest stays as last seen."""
    next_look: Mapped[datetime | None] = mapped_column(index=True)
    """None once it is no longer watched."""


class Verdict(Base):
    """A task's signals, added up. Only a task with something to count has one."""

    __tablename__ = "task_verdicts"

    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    run_at: Mapped[datetime] = mapped_column(index=True)
    """The task's `created_at`. Without it, PostgreSQL reads every verdict for each period."""
    merged: Mapped[int] = mapped_column(default=0)
    unmerged: Mapped[int] = mapped_column(default=0)
    corrected: Mapped[int] = mapped_column(default=0)
    """Merged pull requests that people had added commits to."""
    completed: Mapped[int] = mapped_column(default=0)
    not_planned: Mapped[int] = mapped_column(default=0)
    thumbs_up: Mapped[int] = mapped_column(default=0)
    thumbs_down: Mapped[int] = mapped_column(default=0)


class SentDigest(Base):
    __tablename__ = "digests"

    day: Mapped[str] = mapped_column(primary_key=True)
    until: Mapped[datetime]
    """Where the next one starts."""
