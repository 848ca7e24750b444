"""A scan of 100 repositories with 40 open pull requests: cold, then with nothing changed.

    python -m benchmarks.review.scan

GitHub answers in 50 ms and takes one write a second. Each model call takes 5 s, and each pull
request needs two: one finds a fault, and one tries to refute it.
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from gugabobo.tasks.review import prompts
from tests.fakes.models import Reply
from tests.scenarios.reviewing import finding, source
from tests.world import World

REPOSITORIES, PULLS = 100, 40
LATENCY, MODEL_SECONDS, WRITE_SECONDS = 0.05, 5, 1
HEAVY = ("litellm", "pydantic_ai", "aiogram")


def slowly(answer):
    return Reply(Reply.of(answer).text, delay=MODEL_SECONDS)


async def timed_scan(world):
    charged, calls = world.github.charged + world.github.graphql_calls, len(world.models.calls)
    start = time.monotonic()
    process = await world.cli("review", "scan", installed=True)
    seconds = time.monotonic() - start
    charged = world.github.charged + world.github.graphql_calls - charged
    print(f"  {seconds:.1f} s, {charged} requests charged", end=", ")
    print(f"{len(world.models.calls) - calls} model calls")
    return seconds, process


async def main(root):
    async with World(root) as world:
        world.configure(github_write_interval_seconds=None)
        world.github.latency = LATENCY
        repos = [
            world.github.repository(f"repo-{n:03}", {"app.py": source()})
            for n in range(REPOSITORIES)
        ]
        pulls = [
            repos[n * REPOSITORIES // PULLS].open_pr({"app.py": source(n13=f"broken({n})")})
            for n in range(PULLS)
        ]
        found = {"summary": "A change.", "findings": [finding(13, "Breaks")]}
        upheld = {"rulings": [{"id": 1, "reason": "traced", "stands": True}]}
        world.models.on(prompts.READ, slowly(found))
        world.models.on(prompts.REFUTE, slowly(upheld))

        print("Cold:")
        start = time.monotonic()
        seconds, _ = await timed_scan(world)
        first, *_, last = (moment - start for moment, _ in world.github.writes)
        print(f"  the first write came at {first:.1f} s and the last at {last:.1f} s")
        assert [len(pull.review_comments) for pull in pulls] == [1] * PULLS
        writes = len(world.github.writes)
        for calls in (2, 1):
            floor = writes * WRITE_SECONDS + calls * MODEL_SECONDS
            print(f"  {seconds / floor:.2f}× {floor} s: {writes} writes and {calls} × the model")
        print(f"  the load average is {os.getloadavg()[0]:.1f}")

        print("Unchanged:")
        world.env["PYTHONPROFILEIMPORTTIME"] = "1"
        _, process = await timed_scan(world)
        imported = {row.rpartition("|")[2].strip() for row in process.stderr.splitlines()}
        assert "httpx" in imported
        print(f"  of {', '.join(HEAVY)}, it imports: {sorted(imported & set(HEAVY)) or 'none'}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
