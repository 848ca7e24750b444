"""Clearing up after a process that was killed in the middle of a coding task."""

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.jobs import Job
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.services import Services
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement


def workspace_name(improvement_id: int) -> str:
    return f"improvement-{improvement_id}"


async def sweep(services: Services, _job: Job) -> None:
    """Removes the containers and workspaces that a killed process left."""

    def in_use(tx: Tx) -> list[int]:
        jobs = select(JobRow.args).filter_by(kind=improvements.RUN.name)
        running = [
            a["improvement_id"] for a in tx.scalars(jobs.where(JobRow.status.in_(UNFINISHED)))
        ]
        # Those made while we look are spared too.
        last = tx.scalar(select(Improvement.id).order_by(Improvement.id.desc()).limit(1)) or 0
        return [*running, *range(last + 1, last + 100)]

    numbers = await services.db.read(in_use)
    await services.sandbox.remove_orphans([workspace_name(number) for number in numbers])
