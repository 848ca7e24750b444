"""What the lists of jobs and runs show unasked."""

from datetime import timedelta

from gugabobo import executions
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.tasks import records
from gugabobo.tasks.tables import TaskKind, TaskStatus


async def test_routine_jobs_do_not_bury_work_or_trouble(db):
    def fill(tx):
        hour = timedelta(hours=1)
        for name, fields in {
            "work": {"status": Status.DONE, "subject": "review:1"},
            "failed": {"status": Status.FAILED},
            "retrying": {"error": "HTTP 502"},
            "overdue": {"run_at": tx.now - hour},
            "stale": {"status": Status.RUNNING, "lease_until": tx.now - hour},
            "done": {"status": Status.DONE},
            "due": {},
            "running": {"status": Status.RUNNING, "lease_until": tx.now + hour},
        }.items():
            row = tx.require(JobRow, enqueue(tx, JobKind(name), {}))
            for field, value in fields.items():
                setattr(row, field, value)

    async def listed(status=None, routine=False):
        rows = await db.read(executions.recent, 20, status, routine=routine)
        return [row["kind"] for row in reversed(rows)]

    await db.write(fill)
    assert await listed() == ["work", "failed", "retrying", "overdue", "stale"]
    assert await listed(Status.DONE) == ["work", "done"]
    assert len(await listed(routine=True)) == 8


async def test_an_issues_evaluation_is_a_task_but_no_agents_run(world):
    for kind in (TaskKind.CODE, TaskKind.EVALUATION):
        await world.db.write(records.create, kind, "acme/web", 1, "Wrong price", source="issue")
    assert [row["kind"] for row in (await world.cli("runs", "list", "--json")).json] == ["code"]
    assert len((await world.cli("tasks", "list", "--json")).json) == 2
    assert "Wrong price" in (await world.cli("tasks", "show", 2)).stdout
    await world.db.write(records.finish, 1, TaskStatus.DONE, outcome="proposed")
    assert "Wrong price" in (await world.cli("runs", "list", "--outcome", "proposed")).stdout
