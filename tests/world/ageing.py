"""Letting months go by."""

from datetime import timedelta

from sqlalchemy import update

from gugabobo.jobs import enqueue
from gugabobo.jobs.tables import JobRow
from gugabobo.ops import pruning
from tests.waiting import until


async def prune_old_jobs(world):
    """All that have finished are old. It needs a running worker."""
    with world.db.transaction() as tx:
        finished = update(JobRow).where(JobRow.finished_at.is_not(None))
        tx.execute(finished.values(finished_at=tx.now - timedelta(days=99)))
        job_id = enqueue(tx, pruning.PRUNE)
    await until(lambda: world.rows(JobRow, JobRow.id == job_id)[0].status == "done")
