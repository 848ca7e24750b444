"""While a task is open: look for a signal to stop, and keep its comment current."""

from contextlib import suppress

from gugabobo.db import Tx
from gugabobo.github import Missing, Unavailable
from gugabobo.jobs import Job
from gugabobo.jobs.queue import ensure
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, ending, kinds, mirror, signals
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import digest
from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.tables import OPEN


def look_in(tx: Tx) -> None:
    for assignment, task in assignments.unsettled(tx):
        if assignment.stage == Stage.ACTIVE and assignment.comment_id and task.status in OPEN:
            ensure(tx, kinds.WATCH, {"task_id": task.id}, lane=kinds.lane(task.id))


async def sweep(services: Services, job: Job) -> None:
    """Also starts what a pause, or a task that now waits for a person, was holding up."""
    policy = current(services)

    def work(tx: Tx) -> None:
        look_in(tx)
        assignments.dispatch(tx, services, policy)

    await job.commit(work)


async def watch(services: Services, job: Job) -> None:
    run = await services.db.read(mirror.read, task_id := job.args["task_id"])
    look = Look(services, current(services), run.plan.repo.lower())
    cause, shown = None, run.assignment.shown
    # Another look comes soon, and someone may have deleted the comment.
    with suppress(Unavailable, Missing):
        if run.is_open and not (cause := await signals.to_stop(look, run.plan, claimed=True)):
            body = mirror.claim(look, run)
            if digest(body) != shown:
                await look.repo.edit_comment(run.assignment.comment_id or 0, body)
                shown = digest(body)

    def finish(tx: Tx) -> None:
        tx.require(Assignment, task_id).shown = shown
        if cause:
            ending.cancel(tx, services, task_id, cause)

    await job.commit(finish)
