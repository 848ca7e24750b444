import asyncio
import sys
from contextlib import suppress
from typing import Annotated

import typer

from gugabobo import app, llm
from gugabobo.chat import local
from gugabobo.cli.support import command
from gugabobo.cli.terminal import interruptible, say
from gugabobo.errors import Refusal
from gugabobo.jobs.presence import Presence
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

LEAVE = ("/exit", "/quit", "exit", "quit")


@command
async def chat(services: Services, message: Annotated[str | None, typer.Argument()] = None) -> None:
    if message is None:
        # At the prompt it has no worker to show that the database is in use.
        presence = Presence(services.settings.data_dir)
        try:
            await _converse(services)
        finally:
            presence.leave()
    elif not message.strip():
        raise Refusal("chat.empty")
    else:
        await _exchange(services, message)


async def _exchange(services: Services, message: str) -> None:
    job = await app.run_here(services, await local.submit(services, OPERATOR, message), ["chat"])
    say((job.result or {}).get("reply", ""))


async def _converse(services: Services) -> None:
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` editing and history)
        say(services.text("chat.repl"))
    loading = asyncio.create_task(llm.load())
    await asyncio.sleep(0)  # starts its thread, which works while the person types
    while (line := _read_line("> " if interactive else "")).lower() not in LEAVE:
        if line:
            await _exchange(services, line)
    await loading


def _read_line(prompt: str) -> str:
    """Blocks the loop, which has nothing else to do."""
    try:
        with interruptible():
            return input(prompt).lstrip("\ufeff").strip()
    except (EOFError, KeyboardInterrupt):
        return LEAVE[0]
