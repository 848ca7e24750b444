"""Reviews that were postponed are queued again once there is budget and no pause."""

from sqlalchemy import select

from gugabobo import maintenance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import Job
from gugabobo.services import Services
from gugabobo.spend.ledger import remaining
from gugabobo.tasks.review import runs
from gugabobo.tasks.review.tables import CodeReviewRun, RunStatus


def resumable(tx: Tx, settings: Settings) -> list[CodeReviewRun]:
    if maintenance.paused(tx, settings):
        return []
    postponed = tx.scalars(select(CodeReviewRun).filter_by(status=RunStatus.POSTPONED)).all()
    return [run for run in postponed if remaining(tx, settings, guest=run.guest) > 0]


def queue_postponed(tx: Tx, settings: Settings) -> None:
    for run in resumable(tx, settings):
        runs.queue(tx, run)


async def resume(services: Services, job: Job) -> None:
    """For an install with no scheduled scan, which would do it."""
    await job.commit(queue_postponed, services.settings)
