"""The bot alone: when idle, in a flood, with a long past, beside its GitHub work, and for long."""

import asyncio
import json
import sys
import time
from contextlib import closing
from statistics import mean

import aiohttp

from benchmarks.speed import fakes, load, peers, talk
from benchmarks.speed.bots import Gugabobo
from benchmarks.speed.table import goal, row
from gugabobo.config.environment import parse
from gugabobo.db import Database
from gugabobo.people.roles import OPERATOR
from gugabobo.tasks.fix import issues
from gugabobo.tasks.organisation import request_scan
from gugabobo.tasks.review import runs
from tests import runner_image

IDLE_SECONDS = 16
"""Long enough to hold a heartbeat."""
GROUP = 777


async def _idle(bot):
    cpu, calls = bot.cpu(), bot.model.calls
    await asyncio.sleep(IDLE_SECONDS)
    share = 100 * (bot.cpu() - cpu) / IDLE_SECONDS
    row("Idle: share of a core", None, None, *goal(share, 1, "%"))
    row("Idle: model calls", None, None, *goal(bot.model.calls - calls, 0, ""))


async def _calm(bot):
    return 1000 * load.p95(await load.bystanders(bot, asyncio.sleep(8)))


async def _burst(bot, delay):
    """With no delay, until all are answered. With one, that would take a quarter of an hour."""

    async def flood():
        # Speakers take turns, so that no two messages share an answer.
        for user in load.strangers(20) * 50:
            await bot.platform.say(user, talk.sentence(), GROUP)
        for _ in range(8 if delay else 1000):
            assert fakes.MARK in await bot.platform.inboxes[GROUP].get()

    bot.model.delay = 0
    await load.cpu_each(bot, load.strangers(10))
    bot.model.delay = delay
    calm = await _calm(bot)
    busy = 1000 * load.p95(await load.bystanders(bot, flood()))
    title = f"Others' p95 as a group bursts 1,000 messages, model delay {delay} s, ms"
    row(title, calm, busy, *goal(busy / calm, 2))


async def burst(scratch, root):
    async with Gugabobo(scratch, root / "burst") as bot:
        await bot.start()
        await _idle(bot)
        for delay in (0, 1):
            await _burst(bot, delay)


async def past(scratch, root):
    async with Gugabobo(scratch, root / "past") as bot:
        users = load.strangers(2)
        for user, size in zip(users, (400, 100_000), strict=True):
            await bot.remember(f"qq:user:{user}", size)
        await bot.start()
        for user in users:
            await load.cpu_each(bot, [user] * 5)
        # A hundred turns take the window through one whole cycle, summary included.
        costs = [[await load.cpu_each(bot, [user] * 20) for user in users] for _ in range(5)]
    small, large = map(mean, zip(*costs, strict=True))
    title = "CPU a message, 400 and 100,000 stored, ms"
    row(title, small, large, *goal(large / small, 1.1))


async def _longest_stall(bot, work):
    """A request with no token is refused by the event loop alone."""
    longest, url = 0, f"http://127.0.0.1:{bot.port}/onebot/v11/status"
    async with aiohttp.ClientSession() as session:
        while not work.done():
            began = time.monotonic()
            async with session.post(url) as response:
                assert response.status == 401
            longest = max(longest, time.monotonic() - began)
            await asyncio.sleep(0.02)
    return 1000 * longest


async def maintenance(scratch, root):
    if not runner_image.exists(runner_image.IMAGE):
        return row("Chat during a scan: skipped, as `python -m tests.runner_image` has not run")
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    command = (sys.executable, "-m", "benchmarks.speed.organisation", root / "organisation")
    github = await asyncio.create_subprocess_exec(*command, **pipes)
    try:
        async with Gugabobo(scratch, root / "maintenance") as bot:
            bot.env = json.loads(await github.stdout.readline()) | bot.env
            await bot.command("pause")
            await bot.start()
            await load.cpu_each(bot, load.strangers(10))
            calm = await _calm(bot)
            await bot.ask(bot.OWNER, "/resume")
            with closing(Database(f"sqlite:///{bot.home}/.gugabobo/gugabobo.db")) as db:
                for kind in (runs, issues):
                    await db.write(request_scan, parse(bot.env), OPERATOR, kind.SCAN)
            work = asyncio.create_task(asyncio.wait_for(github.stdout.readuntil(), 300))
            waits, stall = await asyncio.gather(
                load.bystanders(bot, work), _longest_stall(bot, work)
            )
    finally:
        github.stdin.close()
        await github.wait()
    busy = 1000 * load.p95(waits)
    row("Chat p95 during a scan and a coding run, ms", calm, busy, *goal(busy / calm, 1.5))
    return row("Longest wait for the event loop meanwhile", None, None, *goal(stall, 100, " ms"))


async def memory(scratch, root):
    libraries = await peers.floor()
    for platform in (fakes.Telegram, fakes.OneBot):
        name, users = platform.__name__, load.strangers(100)
        async with Gugabobo(scratch, root / name, platform) as bot:
            await bot.command("status")  # Only the very first start loads the migrations.
            await bot.start()
            await load.crowd(bot, users, 3)
            bare, used = libraries[name], bot.mebibytes()
            row(f"Memory on {name}: libraries, bot, MiB", bare, used, *goal(used / bare, 1.15))
            if platform is fakes.OneBot:
                await _endurance(bot)


async def _endurance(bot):
    """Each 2,000 messages come from 100 new people, so that no cache has a reason to grow."""
    sizes = []
    for _ in range(10):
        assert not (await load.crowd(bot, load.strangers(100), 20)).refused
        sizes.append(bot.mebibytes())
    title = "Memory after 2,000 and 20,000 messages, MiB"
    row(title, sizes[0], sizes[-1], *goal(sizes[-1] / sizes[0], 1.05))
