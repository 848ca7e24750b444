"""What follows when one of the bot's own pull requests is merged, closed or reopened."""

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.jobs import Job
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.services import Services
from gugabobo.tasks.fix import feedback_status, improvements
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import Feedback, FeedbackStatus, Task


async def pull_ended(services: Services, job: Job) -> None:
    """Work on a pull request stops with it. Its feedback is resolved by a merge, or else is new."""

    def record(tx: Tx) -> None:
        pull = tx.require(PullRequest, job.args["pull_id"])
        if pull.status != PullStatus.OPEN:
            later = select(Task.id).filter_by(repo=pull.repo, number=pull.number)
            for task_id in tx.scalars(later.where(Task.source.in_(("revision", "repair")))).all():
                improvements.cancel(tx, services.settings, task_id)
        first = tx.require(Improvement, pull.improvement_id or 0)
        if pull.status != PullStatus.MERGED:
            feedback_status.update(tx, first)
        elif first.feedback_id and not pull.is_proposal:
            tx.require(Feedback, first.feedback_id).status = FeedbackStatus.RESOLVED

    await job.commit(record)
