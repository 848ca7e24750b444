"""After a task, however it ended: the result on GitHub, the labels, and the next task's turn."""

from gugabobo.db import Tx
from gugabobo.github.models import Comment
from gugabobo.github.text import read_marker
from gugabobo.jobs import Job, enqueue
from gugabobo.messaging import outbox
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.projects import assignments, claims, kinds, mirror, reviews
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.sources import source
from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.tables import TaskStatus


def cancel(tx: Tx, services: Services, task_id: int, cause: str) -> None:
    run = mirror.read(tx, task_id)
    if not run.is_open:
        return
    records.note(tx, task_id, "stopping", cause=cause)
    run.task.summary = cause
    if run.plan.review:
        reviews.cancel(tx, task_id)
    else:
        improvements.cancel(tx, services.settings, task_id)


async def ended(services: Services, job: Job) -> None:
    def ask(tx: Tx) -> None:
        reviews.hand_on(tx, task_id := job.args["task_id"])
        enqueue(tx, kinds.REPORT, job.args, lane=kinds.lane(task_id))

    await job.commit(ask)


async def report(services: Services, job: Job) -> None:
    run = await services.db.read(mirror.read, task_id := job.args["task_id"])
    look, number = Look(services, current(services), run.plan.repo.lower()), run.plan.number
    if run.is_open:  # Someone has retried it, so it will end again.
        return None
    ours = await claims.own(look, number, run.assignment.token) if number else []
    comment = None
    if ours or run.assignment.comment_id:
        await _relabel(look, run)
        comment = await _comment(look, run, ours[0] if ours else None)
        await source(run.plan.source).finished(look, run.plan, run.task.status)
    elif run.task.outcome == "withdrawn":
        await take_back(look, run.plan)

    def finish(tx: Tx) -> None:
        if comment:
            where = {"ref": str(comment.id), "url": comment.html_url}
            records.acted(tx, task_id, "comment", number=number, **where)
        tx.require(Assignment, task_id).stage = Stage.SETTLED
        assignments.dispatch(tx, services, look.policy)

    return await job.commit(finish)


async def take_back(look: Look, plan: Plan) -> None:
    """A request that will not run loses its label, so that putting it on again asks again."""
    if plan.label and (await look.repo.issue(plan.number or 0)).has_label(plan.label):
        await look.repo.remove_label(plan.number or 0, plan.label)


async def _relabel(look: Look, run: mirror.Run) -> None:
    """The new label goes on first, so that the item never looks like work to be picked."""
    labels, plan, number = look.policy.rules.labels, run.plan, run.plan.number or 0
    if plan.review:  # The labels of an ending would keep a project's author rule off it.
        await look.repo.remove_label(number, labels.running)
        return
    label, colour = {
        TaskStatus.DONE: (plan.done_label or labels.done, "0e8a16"),
        TaskStatus.FAILED: (plan.failed_label or labels.failed, "b60205"),
    }.get(run.task.status, (labels.cancel, "cccccc"))
    issue = await look.repo.issue(number)
    if not issue.has_label(label):
        await look.repo.ensure_label(label, colour)
        await look.repo.add_labels(number, label)
    # Where a project's failure label holds an item back, clearing it is enough to ask again.
    keeps_trigger = run.task.status == TaskStatus.FAILED and plan.failed_label
    over = {labels.running, plan.failed_label or labels.failed, "" if keeps_trigger else plan.label}
    for old in sorted(filter(issue.has_label, over - {label})):
        await look.repo.remove_label(number, old)


async def _comment(look: Look, run: mirror.Run, claim: Comment | None) -> Comment:
    """Gives the comment that holds the result."""
    number = run.plan.number or 0
    if claim:
        claim = await look.repo.edit_comment(claim.id, mirror.claim(look, run))
        if mirror.reporting(look, run) == "minimal":
            return claim
    me = await look.services.github.identity()
    for comment in await look.repo.comments(number):
        if me.is_me(comment.author) and read_marker(comment.body, "result") == mirror.result_id(
            run
        ):
            return comment
    return await look.repo.comment(number, mirror.result(look, run))


async def give_up(services: Services, job: Job) -> None:
    """The lock is freed even if GitHub will not take the result."""

    def settle(tx: Tx) -> None:
        assignment, task, plan = assignments.load(tx, job.args["task_id"])
        assignment.stage, cause = Stage.SETTLED, job.args["failure"]["error"]
        words = services.text("projects.not_reported", id=task.id, name=plan.name, cause=cause)
        outbox.notify_owners_once(tx, services.settings, words, topic=f"report:{task.id}")

    await job.commit(settle)
