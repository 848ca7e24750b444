"""After a task, however it ended: the result on GitHub, the labels, and the next task's turn."""

from gugabobo.db import Tx
from gugabobo.github.models import Comment
from gugabobo.jobs import Job, enqueue
from gugabobo.messaging import outbox
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.projects import assignments, claims, kinds, labels, reviews
from gugabobo.tasks.projects.running import snapshot, wording
from gugabobo.tasks.projects.scope import Scope, scope_of
from gugabobo.tasks.projects.sources import source
from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.review import runs
from gugabobo.tasks.tables import Outcome, TaskStatus


def cancel(tx: Tx, services: Services, task_id: int, cause: str) -> None:
    run = snapshot.read(tx, task_id)
    if not run.is_open:
        return
    records.note(tx, task_id, "stopping", cause=cause)
    run.task.summary = cause
    if run.plan.review:
        runs.cancel(tx, task_id)
    else:
        improvements.cancel(tx, services.settings, task_id)


async def ended(services: Services, job: Job) -> None:
    def ask(tx: Tx) -> None:
        reviews.hand_on(tx, task_id := job.args["task_id"])
        enqueue(tx, kinds.REPORT, job.args, lane=kinds.lane(task_id))

    await job.commit(ask)


async def report(services: Services, job: Job) -> None:
    run = await services.db.read(snapshot.read, task_id := job.args["task_id"])
    scope, number = scope_of(services, run.plan), run.plan.number
    if run.is_open:  # Someone has retried it, so it will end again.
        return None
    ours = await claims.own(scope, number, run.assignment.token) if number else []
    comment = None
    if ours or run.assignment.comment_id:
        await labels.show_ending(scope, run.plan, run.task.status)
        comment = await _comment(scope, run, ours[0] if ours else None)
        await source(run.plan.source).finished(scope, run.plan, run.task.status)
    elif run.task.status == TaskStatus.CANCELLED and run.task.outcome != Outcome.CLAIMED_ELSEWHERE:
        await labels.take_back(scope, run.plan)

    def finish(tx: Tx) -> None:
        if comment:
            where = {"ref": str(comment.id), "url": comment.html_url}
            records.acted(tx, task_id, "comment", number=number, **where)
        tx.require(Assignment, task_id).stage = Stage.SETTLED
        assignments.dispatch(tx, services, scope.policy)

    return await job.commit(finish)


async def _comment(scope: Scope, run: snapshot.Run, claim: Comment | None) -> Comment:
    """Gives the comment that holds the result."""
    number = run.plan.number or 0
    if claim:
        claim = await scope.repo.edit_comment(claim.id, wording.claim(scope, run))
        if wording.reporting(scope, run) == "minimal":
            return claim
    posted = await scope.posted(number, "result", wording.result_id(run))
    return posted or await scope.repo.comment(number, wording.result(scope, run))


async def give_up(services: Services, job: Job) -> None:
    """The lock is freed even if GitHub will not take the result."""

    def settle(tx: Tx) -> None:
        assignment, task, plan = assignments.load(tx, job.args["task_id"])
        assignment.stage, cause = Stage.SETTLED, job.args["failure"]["error"]
        words = services.text("projects.not_reported", id=task.id, name=plan.name, cause=cause)
        outbox.notify_owners_once(tx, services.settings, words, topic=f"report:{task.id}")

    await job.commit(settle)
