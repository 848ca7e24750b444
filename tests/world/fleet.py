"""Several `gugabobo worker` processes, each with a data folder of its own as on its own machine."""

import asyncio
import os

from gugabobo import app, llm
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.tables import WorkerRow
from gugabobo.people import audit
from gugabobo.people.roles import BOT
from gugabobo.services import Wiring
from gugabobo.spend import Charge, Spending
from tests.waiting import until

WORK = JobKind("fleet.work", "github", max_attempts=20)
"""On the queue of reviews. Each commit leaves an audit entry, so a second one would show."""


async def _work(services, job):
    if job.args.get("ask"):
        meter = Spending(services.db, services.settings, Charge("review"))
        chain = llm.code_chain(services.settings)
        await llm.ask(chain, str, instructions="Review.", prompt="a change", meter=meter)
    # Uneven, or a worker's jobs would end together and leave it holding none for a moment.
    await asyncio.sleep(job.args.get("seconds", 0) * (1 + job.id % 7))
    await job.commit(audit, BOT, WORK.name, str(job.id), process=os.getpid(), attempt=job.attempt)


def _add_work():
    app.WIRINGS += (Wiring({WORK: _work}),)


async def start(world, count):
    present, workers = len(world.rows(WorkerRow)), []
    for _ in range(count):
        world.configure(data_dir=world.root / f"machine-{len(world.processes)}")
        workers.append(await world.spawn("worker", "--queues", WORK.queue, prelude=_add_work))
    await until(lambda: len(world.rows(WorkerRow)) == present + count, "the workers to start")
    return workers


async def give(world, count, **args):
    await world.db.write(lambda tx: [enqueue(tx, WORK, args) for _ in range(count)])
