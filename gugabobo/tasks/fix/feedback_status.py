"""Feedback follows the improvements that were planned for it."""

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.releases.tables import PullStatus
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import OPEN, Feedback, FeedbackStatus, Task


def update(tx: Tx, changed: Improvement, *, approved: bool = False) -> None:
    """Its feedback is planned while a plan for it stands, and otherwise new.

    Of plans with no pull request, one that has ended counts if it is later or just `approved`.
    """

    def stands(plan: Improvement) -> bool:
        if plan.approval_status == PlanStatus.REJECTED:
            return False
        if pull := improvements.pull_of(tx, plan):
            return pull.status in (PullStatus.OPEN, PullStatus.MERGED)
        has_diff = plan.runner_status == RunnerStatus.CHANGES_READY
        is_fresh = plan.id > changed.id or (approved and plan is changed)
        return has_diff or is_fresh or tx.require(Task, plan.task_id).status in OPEN

    feedback = tx.get(Feedback, changed.feedback_id) if changed.feedback_id else None
    if feedback and feedback.status in (FeedbackStatus.NEW, FeedbackStatus.TRIAGED):
        plans = tx.scalars(select(Improvement).filter_by(feedback_id=feedback.id)).all()
        feedback.status = FeedbackStatus.TRIAGED if any(map(stands, plans)) else FeedbackStatus.NEW
