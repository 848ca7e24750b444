"""Looking at jobs, cancelling them and trying them again."""

from sqlalchemy import ColumnElement, func, select

from gugabobo.db import Json, Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.jobs import leases, queue
from gugabobo.jobs.tables import UNFINISHED, JobRow, Status

CANCELLATION = "!cancellation"
"""The signal on which workers look for attempts to stop."""


def find(tx: Tx, kind: str, number: int) -> JobRow:
    """`job 7` is a job's own number; `improvement 12` is the latest job about that subject."""
    if kind == "job":
        return tx.require(JobRow, number)
    if (row := _latest_about(tx, f"{kind}:{number}")) is None:
        raise NotFound("jobs.not_found", kind=kind, number=number)
    return row


def _latest_about(tx: Tx, subject: str) -> JobRow | None:
    about = select(JobRow).where(JobRow.subject == subject)
    return tx.scalar(about.order_by(JobRow.id.desc()).limit(1))


def state(tx: Tx, row: JobRow) -> str:
    return "stale" if row.is_stale(tx.now) else row.status.value


def cancel(tx: Tx, row: JobRow) -> None:
    """A running job can no longer commit, and keeps its lane until its worker has stopped it."""
    if row.status not in UNFINISHED:
        raise Refusal("jobs.already_ended", id=row.id)
    if row.status == Status.RUNNING and not row.is_stale(tx.now):
        row.cancel_requested = True
        tx.signals.add(CANCELLATION)
    else:
        queue.end(tx, queue.load(tx, row.id), Status.CANCELLED)
        tx.refresh(row)


def cancel_parked(tx: Tx, subject: str) -> None:
    """For a job that ended to let its task wait. Stopping the task leaves its work unfinished."""
    if (row := _latest_about(tx, subject)) and row.status == Status.DONE:
        row.status, row.finished_at = Status.CANCELLED, tx.now


def has_stopped(tx: Tx, row: JobRow) -> bool:
    """Without finishing its work."""
    return row.status in (Status.FAILED, Status.CANCELLED) or row.is_stale(tx.now)


def retry(tx: Tx, row: JobRow) -> None:
    if row.is_stale(tx.now):
        leases.release(tx, queue.load(tx, row.id), "retried", after=0, counts=False)
        tx.refresh(row)
        return
    if not has_stopped(tx, row):
        raise Refusal("jobs.not_retryable", id=row.id)
    row.status = queue.entry_status(tx, row.queue, row.lane)
    row.attempts, row.cancel_requested = 0, False
    row.run_at, row.finished_at, row.error = tx.now, None, None
    tx.flush()


def latest_like(tx: Tx, row: JobRow) -> JobRow:
    """The newest job of its kind about the same thing."""
    same = JobRow.subject == row.subject if row.subject else JobRow.lane == row.lane
    newest = select(func.max(JobRow.id)).where(same, JobRow.kind == row.kind)
    return tx.get_one(JobRow, tx.scalar(newest))


def has_run_again(tx: Tx, failure: Json) -> bool:
    """For an `on_failure` handler, which must not write an ending over that of a later try."""
    latest = latest_like(tx, tx.require(JobRow, failure["job_id"]))
    return latest.status not in (Status.FAILED, Status.CANCELLED)


def descends_from(root: int) -> ColumnElement[bool]:
    return (queue.jobs.c.id == root) | (queue.jobs.c.root_id == root)


def needed_by(root: int) -> ColumnElement[bool]:
    """A job's family, and whatever stands before one of them in a lane."""
    family = queue.jobs.alias("family")
    related = (family.c.id == root) | (family.c.root_id == root)
    lanes = select(family.c.lane).where(related, family.c.status == Status.WAITING)
    return descends_from(root) | queue.jobs.c.lane.in_(lanes)
