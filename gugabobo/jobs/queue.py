"""Putting jobs in, and ending them. Only the head of a lane is ever `queued` or `running`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from sqlalchemy import Row, Table, bindparam, insert, select, update

from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import HOLDS_LANE, JobRow, Status

CONTROL = "control"
"""The queue for short work that must not wait behind a model."""


@dataclass(frozen=True)
class JobKind:
    name: str
    queue: str = CONTROL
    max_attempts: int = 5
    on_failure: "JobKind | None" = None
    """Runs on the control queue if the job fails for good or is cancelled. It gets the job's
    arguments, and `failure`: its `job_id`, `error` and whether it was `cancelled`."""
    cancellable: bool = True
    """Not so if it writes down an ending or a decision, without which work would look live."""


# Every chat turn runs these statements, so they are built once and bypass the ORM.
jobs = cast(Table, JobRow.__table__)
_in_lane = jobs.c.lane == bindparam("in_lane")
_KEY_TAKEN = select(jobs.c.id).where(jobs.c.key == bindparam("key"))
_LANE_HEAD = select(jobs.c.id).where(_in_lane, HOLDS_LANE)
_INSERT = insert(jobs).returning(jobs.c.id)
_next_in_lane = select(jobs.c.id).where(_in_lane, jobs.c.status == Status.WAITING)
_PROMOTE = (
    update(jobs)
    .where(jobs.c.id == _next_in_lane.order_by(jobs.c.id).limit(1).scalar_subquery())
    .values(status=Status.QUEUED)
    .returning(jobs.c.queue)
)
_END = update(jobs).where(jobs.c.id == bindparam("job_id"))
NO_LEASE = {"lease_token": None, "lease_until": None}


def enqueue(
    tx: Tx,
    kind: JobKind,
    args: Json | None = None,
    *,
    key: str | None = None,
    lane: str | None = None,
    subject: str | None = None,
    run_at: datetime | None = None,
) -> int | None:
    """Add a job, unless one has had this `key`. A job put off with `run_at` holds up its lane."""
    connection = tx.connection()
    if key is not None and key_taken(tx, key):
        return None
    values = {
        "kind": kind.name,
        "queue": kind.queue,
        "args": args or {},
        "key": key,
        "lane": lane,
        "subject": subject,
        "root_id": tx.root_job,
        "on_failure": kind.on_failure and kind.on_failure.name,
        "status": entry_status(tx, kind.queue, lane),
        "created_at": tx.now,
        "run_at": run_at or tx.now,
        "attempts": 0,
        "max_attempts": kind.max_attempts,
        "cancel_requested": False,
    }
    job_id: int = connection.execute(_INSERT, values).scalar_one()
    return job_id


def key_taken(tx: Tx, key: str) -> bool:
    return tx.connection().scalar(_KEY_TAKEN, {"key": key}) is not None


def ensure(tx: Tx, kind: JobKind, args: Json | None = None, *, lane: str) -> int:
    """Enqueue, unless the same job has yet to start: for work that looks at the current state."""
    unstarted = select(JobRow).where(
        JobRow.lane == lane,
        JobRow.status.in_((Status.WAITING, Status.QUEUED)),
        JobRow.kind == kind.name,
    )
    for row in tx.scalars(unstarted):
        if row.args == (args or {}):
            row.root_id = tx.root_job or row.root_id
            return row.id
    return cast(int, enqueue(tx, kind, args, lane=lane))


def entry_status(tx: Tx, queue: str, lane: str | None) -> Status:
    """For a job that joins the lane now. If it can run, the queue's workers are signalled."""
    if lane is not None and tx.connection().scalar(_LANE_HEAD, {"in_lane": lane}):
        return Status.WAITING
    tx.signals.add(queue)
    return Status.QUEUED


def end(
    tx: Tx, job: Row[Any], status: Status, *, error: str | None = None, result: Json | None = None
) -> None:
    connection = tx.connection()
    outcome = {"status": status, "error": error, "result": result, "finished_at": tx.now}
    connection.execute(_END, {"job_id": job.id, **outcome, **NO_LEASE})
    if job.lane is not None and job.status != Status.WAITING:
        tx.signals.update(connection.scalars(_PROMOTE, {"in_lane": job.lane}))
    if status != Status.DONE and job.on_failure:
        tx.root_job = job.root_id or job.id
        failure = {"job_id": job.id, "error": error, "cancelled": status == Status.CANCELLED}
        enqueue(tx, JobKind(job.on_failure), {**job.args, "failure": failure})


def load(tx: Tx, job_id: int) -> Row[Any]:
    return tx.connection().execute(select(jobs).where(jobs.c.id == job_id)).one()
