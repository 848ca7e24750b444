"""The measures that all three bots take, in turn, so that the machine's drift falls on each."""

import asyncio
import json
import subprocess
import sys
from contextlib import AsyncExitStack
from statistics import mean, median

from benchmarks.speed import load
from benchmarks.speed.bots import MODEL, AstrBot, Gugabobo, Nanobot
from benchmarks.speed.fakes import Model
from benchmarks.speed.table import goal, heading, row

ROUNDS = 3


async def floor():
    async with Model() as model:
        command = [sys.executable, "-m", "benchmarks.speed.floor", f"openai/{MODEL}"]
        output = await asyncio.to_thread(subprocess.check_output, [*command, f"{model.url}/v1"])
    return json.loads(output.splitlines()[-1])


async def _rounds(bots, measure):
    """For each bot, its figures."""
    return list(zip(*[[await measure(bot) for bot in bots] for _ in range(ROUNDS)], strict=True))


def _against_the_better(title, figures, bound):
    row(title, *figures, *goal(figures[0] / min(figures[1:]), bound))


async def _starts(bots):
    async def restart(bot):
        await bot.stop()
        return await bot.start()

    for bot in bots:
        await bot.start()
    starts = await _rounds(bots, restart)
    ours, astrbot, nanobot = accepts = [median(start[0] for start in some) for some in starts]
    row("Start until a message is accepted, s", *accepts, *goal(ours / nanobot, 1))
    row("The same, against AstrBot", None, None, None, *goal(ours / astrbot, 1 / 3))
    answers = [median(start[1] for start in some) for some in starts]
    row("Start until that message is answered, s", *answers, None, None)


async def _cpu(bots):
    for bot in bots:
        await load.cpu_each(bot, load.strangers(10))
    empty = await _rounds(bots, lambda bot: load.cpu_each(bot, load.strangers(40)))
    _against_the_better("CPU a message, empty history, ms", [*map(median, empty)], 0.5)

    # Up to 400 messages, each bot's defaults replay the whole conversation.
    user = load.strangers(1)
    await asyncio.gather(*(load.cpu_each(bot, user * 170) for bot in bots))
    long = await _rounds(bots, lambda bot: load.cpu_each(bot, user * 10))
    _against_the_better("CPU a message, 340–400 messages of history, ms", [*map(mean, long)], 0.5)
    row("Messages in the last request", *(bot.model.messages for bot in bots), None, None)


async def _crowds(bots):
    for delay in (0, 1):
        crowds = [await load.crowd(bot, load.strangers(100), 5, delay) for bot in bots]
        title, rates = f"100 conversations, model delay {delay} s", [x.rate for x in crowds]
        ratio = rates[0] / max(rates[1:])
        row(f"{title}: answers a second", *rates, *goal(ratio, 2, at_least=True))
        _against_the_better(f"{title}: p95, s", [x.p95 for x in crowds], 0.5)
        _against_the_better(f"{title}: CPU a message, ms", [x.cpu for x in crowds], 0.5)
        refused = [x.refused for x in crowds]
        row(f"{title}: refused, of 500", *refused, *goal(refused[0], 0, ""))


async def run(scratch, root):
    async with AsyncExitStack() as stack:
        bots = [
            await stack.enter_async_context(kind(scratch, root / kind.name))
            for kind in (Gugabobo, AstrBot, Nanobot)
        ]
        heading("Measure", *(bot.name for bot in bots), "Against the better peer", "Goal")
        await _starts(bots)
        await _cpu(bots)
        bare = await floor()
        await _crowds(bots)
        row("Memory after all that, MiB", *(bot.mebibytes() for bot in bots), None, None)
    heading("CPU a call with no bot, no tools, ms", "Pydantic AI + LiteLLM", "LiteLLM")
    row("Empty history", *bare["empty"])
    row("370 messages of history", *bare["long"])
