"""While a task is open: look for a signal to stop, and keep its comment current."""

from contextlib import suppress

from gugabobo.db import Tx
from gugabobo.github import Missing, Unavailable
from gugabobo.jobs import Job
from gugabobo.jobs.queue import ensure
from gugabobo.plumbing import short_hash
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, kinds, reviews
from gugabobo.tasks.projects.running import ending, snapshot, stop_signals, wording
from gugabobo.tasks.projects.scope import scope_of
from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.tables import OPEN


def look_in(tx: Tx) -> None:
    reviews.hand_all_on(tx)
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
    def load(tx: Tx) -> snapshot.Run | None:
        """None if a review has followed the head, and taken the assignment with it."""
        return snapshot.read(tx, task_id) if tx.get(Assignment, task_id) else None

    task_id = job.args["task_id"]
    if not (run := await services.db.read(load)):
        return
    scope = scope_of(services, run.plan)
    cause, shown = None, run.assignment.shown
    # Another look comes soon, and someone may have deleted the comment.
    with suppress(Unavailable, Missing):
        if run.is_open and not (cause := await stop_signals.find(scope, run.plan, claimed=True)):
            body = wording.claim(scope, run)
            if short_hash(body) != shown:
                await scope.repo.edit_comment(run.assignment.comment_id or 0, body)
                shown = short_hash(body)

    def finish(tx: Tx) -> None:
        if assignment := tx.get(Assignment, task_id):
            assignment.shown = shown
            if cause:
                ending.cancel(tx, services, task_id, cause)

    await job.commit(finish)
