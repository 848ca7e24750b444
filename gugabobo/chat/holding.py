"""A stopped channel's messages are stored as usual, and wait to be answered until it starts.

They wait outside their conversation's lane, which a linked account on another channel shares.
"""

from typing import Any

from sqlalchemy import select

from gugabobo.db import Json, Tx
from gugabobo.jobs import JobKind, enqueue, switches
from gugabobo.jobs.queue import entry_status
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.messaging import outbox
from gugabobo.releases.holds import HELD_LANE


def switch_of(platform: str) -> str:
    return switches.of_queue(outbox.queue_of(platform))


def is_stopped(tx: Tx, platform: str) -> bool:
    return switches.is_off(tx, switch_of(platform))


def queue(
    tx: Tx, platform: str, kind: JobKind, args: Json, *, lane: str, **options: Any
) -> int | None:
    """Like `enqueue`, but the job waits here if the platform is stopped."""
    if not is_stopped(tx, platform):
        return enqueue(tx, kind, args, lane=lane, **options)
    job_id = enqueue(tx, kind, args | {"lane": lane}, lane=HELD_LANE + platform, **options)
    # This lane never has a head, so nothing in it is ever promoted.
    tx.get_one(JobRow, job_id).status = Status.WAITING
    return job_id


def follow_retry(tx: Tx, retried: JobRow) -> None:
    """A message that was cancelled while it waited here waits again, or joins its conversation."""
    if (lane := retried.lane or "").startswith(HELD_LANE):
        retried.status = Status.WAITING
        if not is_stopped(tx, platform := lane.removeprefix(HELD_LANE)):
            release(tx, platform)


def release(tx: Tx, platform: str) -> None:
    held = select(JobRow).filter_by(lane=HELD_LANE + platform, status=Status.WAITING)
    for row in tx.scalars(held.order_by(JobRow.id)).all():
        row.status = entry_status(tx, row.queue, row.args["lane"])
        row.lane, row.run_at = row.args["lane"], tx.now
        tx.flush()
    tx.signals.add(outbox.queue_of(platform))
