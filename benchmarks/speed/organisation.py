"""A GitHub organisation with 100 repositories, 20 pull requests to review and an issue to fix.

Its fakes run git as they answer, so they have a process of their own. It prints the bot's settings,
then a line when all that work is done, and ends with its standard input.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from gugabobo.tasks.review import prompts
from tests.fakes.models import Reply
from tests.runner_image import IMAGE
from tests.scenarios import fixing
from tests.scenarios.reviewing import source
from tests.waiting import until
from tests.world import World

NEEDED = ("GITHUB", "CLAUDE", "RUNNER", "DOCKER")


async def main(root):
    async with World(root) as world:
        broken = fixing.prepare(world, IMAGE)
        broken.open_issue(fixing.TITLE, fixing.BODY)
        repos = [world.github.repository(f"repo-{n}", {"app.py": source()}) for n in range(99)]
        pulls = [repo.open_pr({"app.py": source(n13="changed = 1")}) for repo in repos[:20]]
        nothing_found = json.dumps({"summary": "A change.", "findings": []})
        world.models.on(prompts.READ, Reply(nothing_found, delay=1))
        world.github.latency = 0.05
        world.configure(github_write_interval_seconds=None)
        settings = {k: v for k, v in world.env.items() if any(word in k for word in NEEDED)}
        print(json.dumps(settings), flush=True)

        async def announce():
            await until(lambda: broken.pulls and all(x.reviews for x in pulls), "the work", 600)
            print("done", flush=True)

        watching = asyncio.create_task(announce())
        await asyncio.to_thread(sys.stdin.read)
        watching.cancel()


if __name__ == "__main__":
    os.nice(10)  # The real GitHub does not compete for this machine.
    asyncio.run(main(Path(sys.argv[1])))
