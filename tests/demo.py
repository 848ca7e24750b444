"""`make demo`: the whole loop on the real program, with every remote service simulated."""

import asyncio
import os
import sys
import tempfile
import threading
import tomllib
from contextlib import suppress
from itertools import chain
from pathlib import Path

from gugabobo.sandbox import Sandbox
from tests import runner_image
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.waiting import until
from tests.world import ADMIN_TOKEN, World

LANGUAGE = "en" if os.environ.get("GUGABOBO_LANGUAGE") == "en" else "zh"
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[LANGUAGE]


def narrate(key, **values):
    words = WORDS[key].format(**values)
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


def keyboard():
    """Lines, and then an empty one. A daemon thread reads them, so that Ctrl-C waits for none."""
    lines, loop = asyncio.Queue(), asyncio.get_running_loop()

    def read():
        # Unbuffered, as a buffer's lock would still be held at the exit.
        for line in chain(sys.stdin.buffer.raw, [b""]):
            loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace"))

    threading.Thread(target=read, daemon=True).start()
    return lines


async def play(world):
    narrate("introduction")
    image = await usable_image(world)
    world.models.on("", Reply(WORDS["small_talk"]))
    repo = fixing.prepare(world, image, ci={"test": "success"})
    world.configure(owner_qq_ids=None, napcat_access_token=None, language=LANGUAGE)
    owner = world.owner()
    if image:
        repo.open_issue(fixing.TITLE, fixing.BODY)
        narrate("issue", repo=repo.full_name, title=fixing.TITLE, body=fixing.BODY)
        narrate("fixing")
    else:
        narrate("no_runner")
        repo.open_pr(fixing.FIX, title=fixing.REPORT["title"])
    await world.start(installed=True)
    if not image:
        await until(lambda: repo.pulls[0].reviews)
        await world.settle()
        await owner.says(f"/merge {repo.full_name}#1")
    await hear(world, owner)
    narrate("dashboard", url=world.url, token=ADMIN_TOKEN)
    narrate("your_turn")
    pull, typed = repo.pulls[0], keyboard()
    while pull.is_open:
        print(WORDS["prompt"], end="", flush=True)
        if not (line := await typed.get()):
            break
        if line.strip():
            await owner.says(line.strip())
            await hear(world, owner)
    narrate("merged" if pull.merged else "not_merged", code=repo.read("stats.py"))


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            await play(world)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(main())
