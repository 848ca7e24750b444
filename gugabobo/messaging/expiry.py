"""Messages for a platform that is not set up wait a few days for it, and then fail."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind, Schedule, queue
from gugabobo.jobs.tables import JobRow, Status, WorkerRow
from gugabobo.locales import Catalog
from gugabobo.messaging.outbox import queue_of

PATIENCE = timedelta(days=3)
EXPIRE = JobKind("delivery.expire")


def _overdue(tx: Tx, platforms: Collection[str] = ()) -> list[int]:
    served = {name for queues in tx.scalars(select(WorkerRow.queues)) for name in queues}
    overdue = select(JobRow.id).where(
        JobRow.status.in_((Status.WAITING, Status.QUEUED)),
        JobRow.queue.startswith(queue_of("")),
        JobRow.queue.not_in(served | set(map(queue_of, platforms))),
        JobRow.created_at < tx.now - PATIENCE,
    )
    return list(tx.scalars(overdue))


SCHEDULE = Schedule(EXPIRE.name, EXPIRE, every=3600, when=lambda tx: bool(_overdue(tx)))


async def expire(platforms: Collection[str], text: Catalog, job: Job) -> None:
    """`platforms` are set up here, so their messages outlast any downtime."""

    def fail(tx: Tx) -> None:
        cause = text("messaging.expired", days=PATIENCE.days)
        for job_id in _overdue(tx, platforms):
            queue.end(tx, queue.load(tx, job_id), Status.FAILED, error=cause)

    await job.commit(fail)
