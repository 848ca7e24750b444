"""A requested review waits its turn and is claimed like any task, but the reviewer does it."""

from sqlalchemy import select, update

from gugabobo.config import Settings
from gugabobo.config.policy import Grant, Policy
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.tables import Assignment
from gugabobo.tasks.projects.terms import terms
from gugabobo.tasks.review import runs
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import OPEN, Task


def orders(policy: Policy, settings: Settings, plan: Plan) -> tuple[str, str]:
    """The reviewer's instructions and model. Refuses an agent that may not comment."""
    allowed = terms(policy, settings, plan.repo, plan.choices)
    if not (profile := allowed.agent) or Grant.COMMENT not in allowed.grant:
        raise Refusal("projects.may_not_review", agent=profile and profile.id, repo=plan.repo)
    skills = (policy.skills[name].files["SKILL.md"].decode() for name in profile.skills)
    words = (profile.instructions, plan.choices.instructions, *skills)
    model = plan.choices.model or profile.model
    # A bare name is one that a coding CLI knows. The reviewer needs a provider as well.
    return "\n\n".join(filter(None, words)), model if "/" in model else ""


def start(tx: Tx, policy: Policy, settings: Settings, plan: Plan, task_id: int) -> None:
    instructions, model = orders(policy, settings, plan)
    if run := runs.of_task(tx, task_id):  # It is being retried.
        run.instructions, run.requested_model = instructions, model
        runs.queue(tx, run)
        return
    runs.request_review(
        tx,
        *(plan.repository_id, plan.repo, plan.number or 0, plan.head_sha, plan.title),
        source=plan.source,
        request=plan.key.split(":", 1)[1],
        instructions=instructions,
        model=model,
        task_id=task_id,
    )


def hand_on(tx: Tx, task_id: int) -> None:
    """When the head moves, a new task takes the review over, and with it the claim."""
    if tx.get(Assignment, task_id) or not (run := runs.of_task(tx, task_id)):
        return
    earlier = select(CodeReviewRun.task_id).filter_by(
        repository_id=run.repository_id, pr_number=run.pr_number, request=run.request
    )
    tx.execute(update(Assignment).where(Assignment.task_id.in_(earlier)).values(task_id=task_id))


def hand_all_on(tx: Tx) -> None:
    """To tasks that have yet to end, so that a signal to stop reaches them."""
    heirs = select(Task.id).outerjoin(Assignment).where(Assignment.task_id.is_(None))
    for task_id in tx.scalars(
        heirs.where(Task.status.in_(OPEN), Task.on_finish.is_not(None))
    ).all():
        hand_on(tx, task_id)
