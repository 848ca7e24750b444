"""An owner tries an ended task again: it waits its turn and claims its item, like a new one."""

from gugabobo.db import Tx
from gugabobo.errors import Later
from gugabobo.jobs import Job
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, claims
from gugabobo.tasks.projects.running import snapshot, stop_signals
from gugabobo.tasks.projects.scope import scope_of
from gugabobo.tasks.projects.tables import Assignment, Stage

REPORT_SECONDS = 2


async def reclaim(services: Services, job: Job) -> None:
    task_id = job.args["task_id"]
    # A review that followed the head may have ended before it was handed its assignment.
    assigned = await services.db.read(Tx.get, Assignment, task_id)
    run = await services.db.read(snapshot.read, task_id) if assigned else None
    if run and run.is_open:
        return
    if not run or run.assignment.stage != Stage.SETTLED:
        raise Later(REPORT_SECONDS, "its last ending is still being reported")
    scope, plan = scope_of(services, run.plan), run.plan
    if plan.number:
        await claims.withdraw(scope, plan.number, run.assignment.token)
        plan = await stop_signals.from_now_on(scope, plan)

    def again(tx: Tx) -> None:
        assignments.reopen(tx, task_id, plan)
        assignments.dispatch(tx, services, scope.policy)

    await job.commit(again)
