"""Fills a database through the real program, kills it in mid-turn, and keeps what it stored.

Run `python -m tests.releases.record` for each release. The file that it writes never changes.
"""

import asyncio
import re
import socket
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests import runner_image
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script, finding, source
from tests.waiting import until
from tests.world import World
from tests.world.tools import uses
from tests.world.workshop import Workshop

MEMORY = "我的猫叫团子"
SAID = "周六去西湖划船"
UNANSWERED = "这句话还没有回答"


async def talk(world):
    owner, friend, group = world.owner(), world.qq.person(20002, "朋友"), world.qq.group(30003)
    await owner.asks(f"/remember {MEMORY}")
    await owner.asks(SAID)
    await owner.asks("/feedback 回答太长了")
    await owner.asks("/access qq:20002 trusted")
    await friend.asks("大家好", group=group, mention=True)
    await uses(world, friend, "set_reminder", text="吃药", cron="0 9 * * *")
    await uses(world, owner, "send_qq_message", recipient=friend.id, content="你好")
    await world.http.put("/summaries/qq:user:20002", json={"summary": "每天吃药。"})


async def work(world, shop):
    """A project's task, a review with a finding, a stranger's request, and a fix with its card."""
    model = Script(world)
    model.findings = [finding(1, "Divides by zero")]
    shop.project({"type": "gh-label", "labels": ["fix"]})
    shop.repo.open_issue("Look at the price", labels=["fix"])
    await shop.run("web")
    shop.repo.permissions["helper"] = "read"
    shop.repo.open_issue("Mine too", by="stranger").label("gugabobo:queued", by="helper")
    shop.repo.open_pr({"app.py": source()})
    await model.scan()
    fixing.prepare(world, runner_image.IMAGE).open_issue(fixing.TITLE, fixing.BODY)
    await world.start()
    await world.owner().message_with(fixing.REPORT["title"])


async def record(world):
    world.configure(runner_container_image=runner_image.IMAGE)
    shop = Workshop(world)
    world.configure(github_organization="acme")
    await work(world, shop)
    await world.settle()
    world.owner().read = len(world.owner().messages)
    await talk(world)
    await world.settle()
    world.models.on(UNANSWERED, Reply("late", delay=60))
    await world.owner().says(UNANSWERED)
    await until(lambda: UNANSWERED in world.models.calls[-1].text)
    await world.bot.kill()
    with closing(sqlite3.connect(world.db.dialect.path)) as stored:
        dump = "\n".join(stored.iterdump())
    dump = dump.replace(str(world.root), "/srv").replace(f"'{socket.gethostname()}-", "'host-")
    return re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:9", dump) + "\n"


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with World(Path(folder)) as world:
            dump = await record(world)
    Path(__file__).with_name(f"{version('gugabobo')}.sql").write_text(dump, "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
