"""`make demo`: the whole loop on the real program, with every remote service simulated."""

import asyncio
import sys
import tempfile
from pathlib import Path

from gugabobo.sandbox import Sandbox
from tests import runner_image
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.waiting import until
from tests.world import ADMIN_TOKEN, World

INTRODUCTION = """\
This is the real gugabobo. GitHub, Telegram and the models are SIMULATED on this machine, and the
models' answers are scripted. No account or key is used, and nothing is kept."""
NO_RUNNER = """\
Fixing needs Docker and the runner image (`.venv/bin/gugabobo runner build`), and one is missing. So
in this run a maintainer writes the fix, and the bot reviews and merges it."""


def narrate(words):
    print(f"\n\033[1m{words}\033[0m" if sys.stdout.isatty() else f"\n{words}", flush=True)


async def usable_image(world):
    for tag in (world.settings.runner_container_image, runner_image.IMAGE):
        world.configure(runner_container_image=tag)
        sandbox = Sandbox(world.settings)
        problem = (await sandbox.diagnose()).problem
        await sandbox.aclose()
        if not problem:
            return tag
    return None


async def hear(world, owner):
    await until(lambda: owner.unread)
    await world.settle()
    while owner.unread:
        message = await owner.next_message()
        text = "\n".join([message.text, *(file.decode() for file in message.files.values())])
        print("\n咕嘎BoBo:", *(f"  │ {line}" for line in text.splitlines()), sep="\n", flush=True)


async def play(world):
    narrate(INTRODUCTION)
    image = await usable_image(world)
    world.models.on("", Reply("咕嘎! I am scripted here. Try /pending, /diff or 同意合并."))
    repo = fixing.prepare(world, image, ci={"test": "success"})
    world.configure(owner_qq_ids=None, napcat_access_token=None, language="en")
    owner = world.owner()
    if image:
        repo.open_issue(fixing.TITLE, fixing.BODY)
        narrate(f"A maintainer opens an issue in {repo.full_name}: {fixing.TITLE}. {fixing.BODY}")
        narrate("The bot judges it, and Claude Code fixes it in a container with no network…")
    else:
        narrate(NO_RUNNER)
        repo.open_pr(fixing.FIX, title=fixing.REPORT["title"])
    await world.start(installed=True)
    if not image:
        await until(lambda: repo.pulls[0].reviews)
        await world.settle()
        await owner.says(f"/merge {repo.full_name}#1")
    await hear(world, owner)
    narrate(f"The dashboard is at {world.url}/dashboard, and its token is {ADMIN_TOKEN}")
    narrate("You are the owner, on Telegram. Type 同意合并 (or /merge), /diff, or anything else.")
    pull = repo.pulls[0]
    while pull.is_open:
        print("\nyou> ", end="", flush=True)
        if not (line := await asyncio.to_thread(sys.stdin.readline)):
            break
        if line.strip():
            await owner.says(line.strip())
            await hear(world, owner)
    narrate(f"main now has:\n{repo.read('stats.py')}" if pull.merged else "Nothing was merged.")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            await play(world)


if __name__ == "__main__":
    asyncio.run(main())
