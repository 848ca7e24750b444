from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json, Stamped


class Status(StrEnum):
    WAITING = "waiting"  # behind another job in its lane
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.WAITING, Status.QUEUED, Status.RUNNING)
# Spelled out, as SQLite uses a partial index only for a query with the same literal condition.
HOLDS_LANE = text("status IN ('queued', 'running')")
HAS_SUBJECT = text("subject IS NOT NULL")


class JobRow(Stamped):
    __tablename__ = "jobs"
    __table_args__ = (
        Index("ix_jobs_due", "status", "queue", "run_at"),
        Index("ix_jobs_lane", "lane", "status", "id"),
        Index("ix_jobs_work", "id", sqlite_where=HAS_SUBJECT, postgresql_where=HAS_SUBJECT),
        Index(
            "ix_jobs_lane_head",
            "lane",
            unique=True,
            sqlite_where=HOLDS_LANE,
            postgresql_where=HOLDS_LANE,
        ),
        {"sqlite_autoincrement": True},
    )

    kind: Mapped[str]
    queue: Mapped[str]
    args: Mapped[Json]
    key: Mapped[str | None] = mapped_column(unique=True)
    lane: Mapped[str | None]
    subject: Mapped[str | None] = mapped_column(index=True)
    """What people call the job, like `improvement:12`."""
    root_id: Mapped[int | None] = mapped_column(index=True)
    on_failure: Mapped[str | None]
    status: Mapped[Status]
    run_at: Mapped[datetime]
    attempts: Mapped[int]
    max_attempts: Mapped[int]
    worker: Mapped[str | None]
    lease_token: Mapped[str | None]
    lease_until: Mapped[datetime | None]
    cancel_requested: Mapped[bool]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    error: Mapped[str | None]
    result: Mapped[Json | None]

    def is_stale(self, now: datetime) -> bool:
        return self.lease_until is not None and self.lease_until < now


class WorkerRow(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    queues: Mapped[list[str]]
    seen_at: Mapped[datetime]


class Switch(Base):
    """Something that an owner has turned off, like `maintenance`."""

    __tablename__ = "switches_off"

    name: Mapped[str] = mapped_column(primary_key=True)


class Tick(Base):
    """The time slot in which a schedule last enqueued its job."""

    __tablename__ = "ticks"

    name: Mapped[str] = mapped_column(primary_key=True)
    slot: Mapped[int]
