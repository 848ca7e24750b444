"""How long a fix and its merge take with warm caches and a model that answers at once.

python -m benchmarks.fixes    (needs the image that `python -m tests.runner_image` builds)
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from gugabobo.tasks.tables import TaskEvent
from tests import buggy_projects, runner_image
from tests.scenarios import fixing
from tests.waiting import until
from tests.world import World

ROUNDS = 3
PROJECTS = {
    "three files, make": lambda: (fixing.FILES, fixing.FIX),
    "Jinja2 3.1.6": buggy_projects.jinja,
    "Go module": buggy_projects.go,
}


async def one_round(world, repo, files, fix):
    """Seconds from pick-up to the pull request, in checks and proof, and to the merge request."""
    owner, moments = world.owner("qq"), {}
    repo.open_issue("It gives a wrong result", "See the title.")
    for name, request in (("opened", "POST .*/pulls$"), ("merged", "PUT .*/merge$")):
        world.github.before(request, lambda name=name: moments.update({name: time.time()}))
    await until(lambda: owner.unread, seconds=900)
    card = await owner.message_with("已证明")
    await world.settle()
    approved = time.time()
    await owner.says("同意合并", quote=card)
    await owner.message_with("🎉")
    repo.commit({path: files.get(path) for path in fix})
    at = {event.name: event.created_at.timestamp() for event in world.rows(TaskEvent)}
    checks = at["checked"] - at["checking"]
    return moments["opened"] - at["started"], checks, moments["merged"] - approved


async def measure(project):
    files, fix = project()
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            repo = fixing.prepare(world, runner_image.IMAGE, files, fix, ci={"test": "success"})
            world.configure(owner_telegram_ids=None, merge_poll_seconds=None)
            world.configure(github_write_interval_seconds=None, github_issue_interval_seconds=1)
            world.owner("qq")
            await world.start(installed=True)
            rounds = [await one_round(world, repo, files, fix) for _ in range(ROUNDS + 1)]
    return [median(column) for column in zip(*rounds[1:], strict=True)]


async def main():
    print("| Repository | Pick-up to PR | Checks and proof | The rest | Approval to merge call |")
    for name, project in PROJECTS.items():
        whole, checks, merge = await measure(project)
        print(
            f"| {name} | {whole:.1f} s | {checks:.1f} s | {whole - checks:.1f} s | {merge:.2f} s |"
        )
    print(f"Medians of {ROUNDS} rounds after a cold one; load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    asyncio.run(main())
