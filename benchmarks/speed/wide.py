"""Chat, its commands and the CLI, on both platforms and databases, at two sizes."""

import asyncio
from contextlib import closing
from statistics import median

from benchmarks.speed import fakes, load, talk
from benchmarks.speed.bots import Gugabobo
from benchmarks.speed.table import goal, heading, row
from gugabobo.chat.intake import TURN
from gugabobo.db.engine import Database
from gugabobo.jobs import queue
from gugabobo.jobs.tables import Status
from tests.ports import free_port
from tests.postgres import Postgres

SIZES = (2000, 20_000)
"""Stored messages, and finished jobs."""
HEAVY = {"litellm", "pydantic_ai", "aiogram", "openai", "docker", "fastapi"}
LISTS = "access deployment execution feedback improve issue memory messages pr review runs summary"
COMMANDS = ["status", *(f"{name} list" for name in (*LISTS.split(), "tasks")), "costs"]
PHRASES = [
    "/help",
    "/whoami",
    "/remember {}",
    "/memories",
    "/feedback {}",
    "/reminders",
    "/pending",
]


def _add_finished_jobs(url, count):
    with closing(Database(url)) as db, db.transaction() as tx:
        for _ in range(count):
            job = queue.enqueue(tx, TURN, {"text": talk.sentence()})
            queue.end(tx, queue.load(tx, job), Status.DONE)


async def _command_line(bot):
    """The slowest command, with its seconds."""
    return max([((await bot.command(*line.split()))[0], line) for line in COMMANDS])


async def _chat(bot):
    await bot.start()
    waits = {}
    for phrase in ("", *PHRASES):
        some = [await bot.ask(bot.OWNER, phrase.format(talk.sentence())) for _ in range(7)]
        waits[phrase] = 1000 * median(some)
    crowd = await load.crowd(bot, load.strangers(100), 2)
    assert not crowd.refused
    await bot.stop()
    return waits.pop(""), max((ms, name.split()[0]) for name, ms in waits.items()), crowd.rate


async def _measure(scratch, home, database, url, size):
    for platform, name in ((fakes.OneBot, "qq"), (fakes.Telegram, "telegram")):
        async with Gugabobo(scratch, home.with_suffix(f".{name}"), platform) as bot:
            bot.set(database_url=url)
            await bot.remember(f"{name}:user:{bot.OWNER}", size // 2)
            await asyncio.to_thread(_add_finished_jobs, url, size // 2)
            reply, slowest, rate = await _chat(bot)
            cli = "{:.2f} (`{}`)".format(*await _command_line(bot)) if name != "qq" else None
            row(database, size, name, reply, "{:.3g} (`{}`)".format(*slowest), rate, cli)


async def run(scratch, root):
    heading(
        *("Database", "Size", "Platform", "Reply, ms", "Slowest chat command, ms"),
        *("Answers a second", "Slowest CLI command, s"),
    )
    for size in SIZES:
        url = f"sqlite:///{root}/wide-{size}.db"
        await _measure(scratch, root / f"sqlite-{size}", "SQLite", url, size)
    with Postgres(free_port()) as server:
        for size in SIZES:
            await _measure(scratch, root / f"pg-{size}", "PostgreSQL", server.new_database(), size)


async def command_line(scratch, root):
    async with Gugabobo(scratch, root / "cli") as bot:
        await bot.remember("qq:user:1", SIZES[0])
        helping = median([(await bot.command("--help"))[0] for _ in range(3)])
        row("`--help`", None, None, *goal(helping, 0.3, " s"))
        runs = {x: await bot.command(*x.split(), PYTHONPROFILEIMPORTTIME="1") for x in COMMANDS}
    slowest = max(runs, key=lambda line: runs[line][0])
    title = f"Slowest of `status` and the lists (`{slowest}`)"
    row(title, None, None, *goal(runs[slowest][0], 1, " s"))
    names = {x.rpartition("|")[2].strip() for _, log in runs.values() for x in log.splitlines()}
    assert "sqlalchemy" in names
    row("Heavy libraries that they import", None, None, *goal(len(names & HEAVY), 0, ""))
