"""A lease is one attempt's right to write. It ends with a commit, a release or the clock."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, Update, bindparam, exists, func, select, update

from gugabobo.db import Tx
from gugabobo.jobs import switches
from gugabobo.jobs.queue import NO_LEASE, end, jobs, load
from gugabobo.jobs.tables import Status, Switch

LONGEST_BACKOFF_SECONDS = 300
ATTEMPTS_IN_AN_OUTAGE = 18
"""With their back-off, they span about an hour."""
_queued = (jobs.c.status == Status.QUEUED, jobs.c.queue == bindparam("in_queue"))
_running = jobs.c.status == Status.RUNNING
_HELD = select(jobs).where(jobs.c.id == bindparam("id"), jobs.c.lease_token == bindparam("token"))
_NEXT_DUE = select(func.min(jobs.c.run_at)).where(*_queued, jobs.c.run_at > bindparam("now"))


class LeaseLost(Exception):
    """The job was cancelled, or is another worker's now. Nothing was written."""


def claim_statement(*only: ColumnElement[bool]) -> Update:
    due = select(jobs.c.id).where(*_queued, jobs.c.run_at <= bindparam("now"), *only)
    due = due.where(~exists().where(Switch.name == bindparam("switch")))
    return (
        update(jobs)
        .where(jobs.c.id.in_(due.order_by(jobs.c.run_at).limit(bindparam("most"))))
        .values(status=Status.RUNNING, attempts=jobs.c.attempts + 1)
        .returning(jobs)
    )


_CLAIM = claim_statement()


def claim(
    tx: Tx, queue: str, most: int, worker: str, seconds: float, statement: Update = _CLAIM
) -> list[Row[Any]]:
    lease = {
        "worker": worker,
        "lease_token": secrets.token_hex(12),
        "lease_until": tx.now + timedelta(seconds=seconds),
        "started_at": tx.now,
    }
    wanted = {"in_queue": queue, "now": tx.now, "most": most, "switch": switches.of_queue(queue)}
    return list(tx.connection().execute(statement, wanted | lease))


def seconds_until_due(tx: Tx, queue: str) -> float | None:
    due = tx.connection().scalar(_NEXT_DUE, {"in_queue": queue, "now": tx.now})
    return None if due is None else (due - tx.now).total_seconds()


def held(tx: Tx, job_id: int, token: str) -> Row[Any] | None:
    return tx.connection().execute(_HELD, {"id": job_id, "token": token}).first()


def fence(tx: Tx, job_id: int, token: str) -> Row[Any]:
    job = held(tx, job_id, token)
    if job is None or job.cancel_requested or job.lease_until < tx.now:
        raise LeaseLost
    tx.root_job = job.root_id or job.id
    return job


def renew(tx: Tx, attempts: Collection[tuple[int, str]], seconds: float) -> set[tuple[int, str]]:
    """Gives those that were still held."""
    until = tx.now + timedelta(seconds=seconds)
    mine = jobs.c.id.in_([job_id for job_id, _ in attempts])
    still_mine = jobs.c.lease_token.in_({token for _, token in attempts})
    renewal = update(jobs).where(mine, still_mine).values(lease_until=until)
    return {(a, b) for a, b in tx.execute(renewal.returning(jobs.c.id, jobs.c.lease_token))}


def wanted_attempts(tx: Tx, worker: str) -> set[tuple[int, str]]:
    """The id and token of each of this worker's attempts that should go on."""
    mine = select(jobs.c.id, jobs.c.lease_token).where(_running, jobs.c.worker == worker)
    return {(job_id, token) for job_id, token in tx.execute(mine.where(~jobs.c.cancel_requested))}


def release(
    tx: Tx, job: Row[Any], error: str, *, after: float | None = None, counts: bool = True
) -> None:
    """End an attempt that did not finish. A job that will run again keeps the head of its lane."""
    if job.cancel_requested:
        return end(tx, job, Status.CANCELLED)
    if counts and job.attempts >= job.max_attempts:
        return end(tx, job, Status.FAILED, error=error)
    if after is None:
        after = _backoff(job.attempts)
    again = {
        "status": Status.QUEUED,
        "run_at": tx.now + timedelta(seconds=after),
        "attempts": job.attempts if counts else job.attempts - 1,
        "error": error,
    }
    tx.execute(update(jobs).where(jobs.c.id == job.id).values(again | NO_LEASE))
    tx.signals.add(job.queue)
    return None


def _backoff(attempts: int) -> float:
    return float(min(0.5 * 3 ** (min(attempts, 10) - 1), LONGEST_BACKOFF_SECONDS))


def wait_out(tx: Tx, job: Row[Any], error: str) -> float:
    """Release a job that met an outage. Gives how long it has waited between its attempts."""
    most = max(job.max_attempts, min(job.max_attempts + 1, ATTEMPTS_IN_AN_OUTAGE))
    tx.execute(update(jobs).where(jobs.c.id == job.id).values(max_attempts=most))
    release(tx, load(tx, job.id), error)
    return sum(map(_backoff, range(1, job.attempts)))


def follow_clock(tx: Tx) -> None:
    """A job that was queued or put off "in the future" shows that the clock has been set back."""
    at_once = jobs.c.run_at == jobs.c.created_at
    early = (jobs.c.run_at > tx.now) & (at_once | (jobs.c.started_at > tx.now))
    tx.execute(update(jobs).where(jobs.c.status == Status.QUEUED, early).values(run_at=tx.now))


def reclaim(tx: Tx, dead_workers: Collection[str] = ()) -> None:
    abandoned = (jobs.c.lease_until < tx.now) | jobs.c.worker.in_(dead_workers)
    for job in tx.execute(select(jobs).where(_running, abandoned)).all():
        release(tx, job, "its worker stopped answering", after=0)
