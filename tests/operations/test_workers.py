import signal
from collections import Counter

import pytest
from sqlalchemy import func, select

from gugabobo.jobs.tables import JobRow, Status
from gugabobo.people.tables import AuditEntry
from tests.waiting import until
from tests.world import fleet


@pytest.mark.slow
async def test_with_one_worker_killed_and_one_frozen_each_job_commits_once(world, postgres):
    leases = {"execution_lease_seconds": 4, "execution_heartbeat_seconds": 0.5}
    world.configure(database_url=postgres.new_database(), **leases)
    killed, frozen, survivor = await fleet.start(world, 3)

    def count(*conditions):
        return world.db.read(lambda tx: tx.scalar(select(func.count()).where(*conditions)))

    def held_by(worker):
        mine = JobRow.worker.contains(f"-{worker.pid}-")
        return {job.id for job in world.rows(JobRow, mine, JobRow.status == Status.RUNNING)}

    async def done(least):
        return await count(JobRow.status == Status.DONE) >= least

    await fleet.give(world, 1000, seconds=0.1)
    await until(lambda: done(100), "a tenth of the jobs")
    killed.signal(signal.SIGKILL)
    frozen.signal(signal.SIGSTOP)
    stranded = [held_by(killed), held_by(frozen)]
    await until(lambda: not held_by(frozen), "the frozen worker to lose its jobs")
    frozen.signal(signal.SIGCONT)
    await until(lambda: done(1000), "every job", 200)
    for worker in (frozen, survivor):
        await worker.stop()

    commits = world.rows(AuditEntry, AuditEntry.action == fleet.WORK.name)
    assert Counter(entry.target for entry in commits) == {str(n): 1 for n in range(1, 1001)}
    taken_over = {int(entry.target) for entry in commits if entry.detail["attempt"] > 1}
    assert all(jobs & taken_over for jobs in stranded)
    assert (frozen.code, survivor.code) == (0, 0)
