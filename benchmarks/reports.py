"""How long the figures take over 100,000 runs: `python -m benchmarks.reports [DATABASE_URL]`.

The runs are spread over a year, 20 projects, 4 models and 6 sources. A third have a verdict.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from sqlalchemy import insert

from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.db.schema import migrate
from gugabobo.reports.figures import Filter, figures
from gugabobo.reports.metrics import exposition
from gugabobo.reports.tables import Verdict
from gugabobo.tasks.tables import Task

RUNS = 100_000
REPEATS = 7
FILTERS = (
    Filter(days=30),
    Filter(days=90),
    Filter(days=0),
    Filter(days=0, project="acme/project-3"),
    Filter(days=0, model="model-1", source="source-2"),
)


def fill(tx: Tx) -> None:
    pick = random.Random(0)
    runs = [
        {
            "id": n,
            "created_at": tx.now - timedelta(days=365) * (1 - n / RUNS),
            "kind": pick.choice(("review", "evaluation", "code")),
            "repo": "acme/repository",
            "title": "A title of an ordinary length for an issue",
            "summary": "What the run did. " * 20,
            "project": f"acme/project-{pick.randrange(20)}",
            "model": f"model-{pick.randrange(4)}",
            "source": f"source-{pick.randrange(6)}",
            "status": pick.choices(("done", "failed", "cancelled"), (16, 3, 1))[0],
            "reported_success": pick.random() < 0.8,
            "input_tokens": pick.randrange(90_000),
            "output_tokens": pick.randrange(9_000),
            "cost_usd": pick.random() / 2,
        }
        for n in range(1, RUNS + 1)
    ]
    tx.execute(insert(Task), runs)
    judged = [{"task_id": r["id"], "run_at": r["created_at"], "merged": 1} for r in runs[::3]]
    tx.execute(insert(Verdict), judged)


def measure(db: Database, name: str, work: Callable[[Tx], object]) -> None:
    clock, cpu = [], []
    for _ in range(REPEATS):
        began, used = time.perf_counter(), time.process_time()
        with db.transaction(write=False) as tx:
            work(tx)
        clock.append(1000 * (time.perf_counter() - began))
        cpu.append(1000 * (time.process_time() - used))
    print(f"{statistics.median(clock):6.0f} ms, {statistics.median(cpu):4.0f} of CPU  {name}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Database(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/reports.db")
        migrate(db)
        with db.transaction() as tx:
            fill(tx)
        for chosen in FILTERS:
            measure(db, str(chosen), partial(figures, settings=Settings(), chosen=chosen))
        measure(db, "metrics", partial(exposition, settings=Settings()))
        db.close()


if __name__ == "__main__":
    main()
