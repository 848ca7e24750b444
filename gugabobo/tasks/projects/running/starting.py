"""A task's turn has come: claim it on GitHub, then hand it to the pipeline."""

from sqlalchemy import delete

from gugabobo.config.policy.grants import names
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import outbox
from gugabobo.plumbing import short_hash
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.projects import assignments, claims, labels, reviews
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.running import briefs, snapshot, stop_signals, wording
from gugabobo.tasks.projects.scope import Scope, scope_of
from gugabobo.tasks.projects.sources import source
from gugabobo.tasks.projects.tables import HandledTrigger
from gugabobo.tasks.tables import OPEN, Outcome, TaskStatus


async def claim(services: Services, job: Job) -> None:
    run = await services.db.read(snapshot.read, task_id := job.args["task_id"])
    scope, token = scope_of(services, run.plan), run.assignment.token
    if not run.is_open:
        return None

    async def drop(outcome: str, cause: str) -> None:
        await job.commit(_drop, services, task_id, outcome, cause)

    project = scope.policy.projects.get(run.plan.project)
    if run.plan.project and not (project and project.enabled):
        raise Refusal("projects.disabled", name=run.plan.project)
    # A refusal by the allowlists, which may have changed since the pick, comes before any write.
    briefs.build(scope, run.plan)
    origin = source(run.plan.source)
    # A retry keeps its item. An alert whose issue could not be opened has none yet.
    has_item = run.plan.retried and run.plan.number
    if not (plan := run.plan if has_item else await origin.prepare(scope, run.plan, token)):
        return await drop(Outcome.WITHDRAWN, services.text("projects.stop_moved"))
    if plan != run.plan:
        run = await job.save(_opened, task_id, plan)
    if plan.number:
        if cause := await stop_signals.find(scope, plan, claimed=False):
            return await drop(Outcome.WITHDRAWN, cause)
        body = wording.claim(scope, run)
        comment = await claims.win(scope, plan, token, body, run.task.created_at)
        if not comment:
            return await drop(Outcome.CLAIMED_ELSEWHERE, services.text("projects.stop_elsewhere"))
        await job.save(_won, task_id, comment.id, short_hash(body))
        await labels.clear_endings(scope, plan)
    await origin.claimed(scope, plan)
    return await job.commit(_start, scope, task_id)


def _opened(tx: Tx, task_id: int, plan: Plan) -> snapshot.Run:
    """The source has opened the issue that the task is about."""
    assignment, task, _ = assignments.load(tx, task_id)
    assignment.plan, task.number = plan.model_dump(mode="json"), plan.number
    records.acted(tx, task_id, "open-issue", number=plan.number, url=plan.url)
    return snapshot.read(tx, task_id)


def _won(tx: Tx, task_id: int, comment_id: int, shown: str) -> None:
    assignment, _, _ = assignments.load(tx, task_id)
    assignment.comment_id, assignment.shown = comment_id, shown


def _start(tx: Tx, scope: Scope, task_id: int) -> None:
    _, task, plan = assignments.load(tx, task_id)
    if task.status not in OPEN:
        return
    brief = briefs.build(scope, plan)
    records.note(tx, task_id, "claimed", grant=",".join(names(brief.grant)))
    if plan.review:
        reviews.start(tx, scope.policy, scope.services.settings, plan, task_id)
    else:
        improvements.start(tx, task, brief)


def _drop(tx: Tx, services: Services, task_id: int, outcome: str, cause: str) -> None:
    assignment, task, plan = assignments.load(tx, task_id)
    if task.status in OPEN:
        records.note(tx, task_id, "stopping", cause=cause)
        records.finish(tx, task_id, TaskStatus.CANCELLED, outcome=outcome, summary=cause)
        # Nothing on GitHub shows it, and an owner has asked for it or approved it.
        if plan.retried or plan.announce or not plan.trusted:
            words = services.text("projects.not_started", name=plan.name, cause=cause)
            outbox.notify_owners(tx, services.settings, words, topic=f"claim:{assignment.token}")


async def give_up(services: Services, job: Job) -> None:
    """There may be no sign of it on GitHub, so the owner is told."""

    def end(tx: Tx) -> None:
        assignment, task, plan = assignments.load(tx, job.args["task_id"])
        if task.status in OPEN:
            records.give_up(tx, task.id, job.args["failure"])
        if task.status == TaskStatus.FAILED:
            # With no claim there will be no label to clear, so a later tick may take it again.
            if plan.project and not (assignment.comment_id or plan.retried):
                tx.execute(delete(HandledTrigger).filter_by(key=plan.key))
            words = services.text("projects.not_started", name=plan.name, cause=task.summary)
            topic = f"claim:{tx.now.date()}:{short_hash(words)}"
            outbox.notify_owners_once(tx, services.settings, words, topic=topic)

    await job.commit(end)
