from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json, Stamped


class Stage(StrEnum):
    PENDING = "pending"  # until its project, its agent and its issue are free
    ACTIVE = "active"
    RELEASED = "released"  # by an owner, while its task has yet to stop
    SETTLED = "settled"


class Assignment(Base):
    """A task that was picked or handed over. An active one is its project's lock."""

    __tablename__ = "assignments"

    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    stage: Mapped[Stage] = mapped_column(default=Stage.PENDING, index=True)
    project: Mapped[str]
    """Empty for work that was handed over."""
    subject: Mapped[str]
    plan: Mapped[Json]
    token: Mapped[str]
    """Tells its comments from those of another install, whose task numbers overlap."""
    comment_id: Mapped[int | None]
    """The claim, once it has won."""
    shown: Mapped[str] = mapped_column(default="")
    """A hash of what that comment says."""


HELD = Assignment.stage.in_((Stage.PENDING, Stage.ACTIVE))
"""It waits for its turn, or has it."""


class TickOutcome(StrEnum):
    PICKED = "picked"
    IDLE = "idle"
    BUSY = "busy"
    PAUSED = "paused"


class ProjectTick(Stamped):
    """One search for work, with the reason for each choice and skip."""

    __tablename__ = "project_ticks"
    __table_args__ = (Index(None, "project", "id"), Index(None, "created_at"))

    project: Mapped[str]
    """A project, or the repository that was searched for work handed over."""
    outcome: Mapped[TickOutcome]
    source: Mapped[str] = mapped_column(default="")
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    notes: Mapped[list[Json]]
    """Each has its `source`, a `reason` that names a catalogue entry, and that entry's values."""


class HandledTrigger(Base):
    """A label, comment or request that has been acted on, so that it never is again."""

    __tablename__ = "handled_triggers"

    key: Mapped[str] = mapped_column(primary_key=True)


class CommentCursor(Base):
    """How far a repository's comments have been read."""

    __tablename__ = "comment_cursors"

    repo: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[datetime]
    last_id: Mapped[int]
