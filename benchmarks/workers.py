"""Jobs a second from one and from three workers on PostgreSQL: `python -m benchmarks.workers`.

Model-bound jobs make one metered call to a fake model, whose delay in seconds may be given. Empty
jobs only claim and commit, which finds the ceiling that one writer at a time sets.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from sqlalchemy import func, select

from gugabobo.app import CAPACITY
from gugabobo.jobs.tables import UNFINISHED, JobRow
from tests.fakes.models import Reply
from tests.ports import free_port
from tests.postgres import Postgres
from tests.world import World, fleet

MODEL_SECONDS = float(sys.argv[1]) if sys.argv[1:] else 10
AT_ONCE = CAPACITY[fleet.WORK.queue]
LOADS = {"model-bound": (9 * AT_ONCE, {"ask": True}), "empty": (2000, {})}


def _seconds(tx, after):
    """From the first claim to the last commit, by the database's clock; None until that."""
    if tx.scalar(select(JobRow.id).where(JobRow.status.in_(UNFINISHED)).limit(1)):
        return None
    assert not tx.scalar(select(func.count()).where(JobRow.status != "done"))
    span = select(func.min(JobRow.started_at), func.max(JobRow.finished_at))
    first, last = tx.execute(span.where(JobRow.id > after)).one()
    return (last - first).total_seconds()


async def _rate(world, count, args):
    after = await world.db.read(lambda tx: tx.scalar(select(func.max(JobRow.id))) or 0)
    await fleet.give(world, count, **args)
    while not (seconds := await world.db.read(_seconds, after)):
        await asyncio.sleep(0.5)
    return count / seconds


async def _measure(url, workers):
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            world.configure(database_url=url)
            world.models.on("a change", Reply(text="Fine.", delay=MODEL_SECONDS))
            await fleet.start(world, workers)
            # The first call loads the libraries.
            await _rate(world, AT_ONCE * workers, {"ask": True})
            return {name: await _rate(world, *load) for name, load in LOADS.items()}


def main():
    with Postgres(free_port()) as postgres:
        one, three = (asyncio.run(_measure(postgres.new_database(), n)) for n in (1, 3))
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    for name in LOADS:
        ratio = three[name] / one[name]
        print(f"{name}: one worker {one[name]:.1f}/s, three {three[name]:.1f}/s ({ratio:.2f}x)")


if __name__ == "__main__":
    main()
