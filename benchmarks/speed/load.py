"""Ways to talk to a bot, and what they cost it."""

import asyncio
import time
from dataclasses import dataclass
from statistics import quantiles

from benchmarks.speed.bots import people

SETTLE_SECONDS = 0.1


def p95(seconds):
    return quantiles(seconds, n=20, method="inclusive")[-1]


async def cpu_each(bot, users):
    """Milliseconds of CPU a message, when each user's message waits for the answer before it."""
    before = bot.cpu()
    for user in users:
        assert await bot.ask(user), f"{bot.name} did not answer"
    await asyncio.sleep(SETTLE_SECONDS)
    return 1000 * (bot.cpu() - before) / len(users)


def strangers(count):
    return [next(people) for _ in range(count)]


@dataclass
class Crowd:
    rate: float
    p95: float
    refused: int
    cpu: float
    """Milliseconds an answer."""


async def crowd(bot, users, turns, delay=0):
    """All speak at once, and each again as soon as it is answered."""

    async def converse(user):
        return [await bot.ask(user) for _ in range(turns)]

    bot.model.delay, began, before = delay, time.monotonic(), bot.cpu()
    waits = [wait for some in await asyncio.gather(*map(converse, users)) for wait in some]
    seconds, answered = time.monotonic() - began, [wait for wait in waits if wait]
    bot.model.delay = 0
    cpu = 1000 * (bot.cpu() - before) / len(answered)
    return Crowd(len(answered) / seconds, p95(answered), len(waits) - len(answered), cpu)


async def bystanders(bot, until, pause=0.1):
    """The waits of newcomers who speak at a steady pace, whatever became of the one before."""
    asking, work = [], asyncio.ensure_future(until)
    while not work.done():
        asking.append(asyncio.create_task(bot.ask(next(people))))
        await asyncio.wait([work], timeout=pause)
    await work
    waits = await asyncio.gather(*asking)
    assert all(waits), f"{bot.name} did not answer"
    return waits
