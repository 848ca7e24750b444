import argparse
import asyncio
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.soak.run import Plan, Soak
from tests import runner_image
from tests.ports import free_port
from tests.postgres import Postgres
from tests.world import World

DATABASES = ("sqlite", "postgresql")


async def soak(database, plan):
    root, began = Path(tempfile.mkdtemp(prefix=f"soak-{database}-")), time.monotonic()
    print(f"{database}: {plan}, in {root}", flush=True)
    with ExitStack() as stack:
        url = None
        if database == "postgresql":
            url = stack.enter_context(Postgres(free_port())).new_database()
        async with World(root) as world:
            world.configure(database_url=url)
            run = Soak(world, runner_image.IMAGE, plan, lambda line: print(line, file=sys.stderr))
            figures, wrong = await run.run()
            for name, value in figures.items():
                print(f"{value:>8}  {name}")
            print(f"{len(wrong):>8}  broken promises, in {time.monotonic() - began:.0f} s")
            print(*wrong, sep="\n", flush=True)
    if not wrong:
        shutil.rmtree(root)
    return not wrong


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.soak")
    parser.add_argument("--seed", type=int, default=1, help="fixes the plan, but not its timing")
    parser.add_argument("--events", type=int, default=5000, help="for each database")
    parser.add_argument("--kills", type=int, default=100, help="for each database")
    parser.add_argument("--database", choices=DATABASES, action="append")
    given = parser.parse_args()
    if not runner_image.exists(runner_image.IMAGE):
        sys.exit("The soak needs Docker, and the image that `python -m tests.runner_image` builds.")
    plan = Plan(given.seed, given.events, given.kills)
    kept = [asyncio.run(soak(database, plan)) for database in given.database or DATABASES]
    sys.exit(not all(kept))


if __name__ == "__main__":
    main()
