"""The long-lived processes. They differ only in their channels, queues and schedules."""

import asyncio
import logging
import signal
from collections.abc import Collection
from contextlib import AsyncExitStack
from functools import partial
from typing import Annotated

import typer

from gugabobo import app, llm
from gugabobo.chat import intake, outages
from gugabobo.cli.support import command, say
from gugabobo.messaging import Channel
from gugabobo.ops import banner, logs, troubles
from gugabobo.services import Services

Queues = Annotated[str, typer.Option(help="Comma-separated queues to take jobs from.")]
ALL_QUEUES = ",".join(app.CAPACITY)
CHAT_QUEUES = ("control", "chat", "memory")


def _names(queues: str) -> list[str]:
    return queues.replace(",", " ").split()


@command
async def serve(services: Services, queues: Queues = ALL_QUEUES) -> None:
    channels = services.channels.values()
    await run(services, _names(queues), app.CAPACITY, channels=channels, http=True)


@command
async def api(services: Services, queues: Queues = "control,chat,memory,github") -> None:
    channels = services.channels.values()
    await run(services, _names(queues), CHAT_QUEUES, channels=channels, http=True)


@command
async def daemon(
    services: Services,
    org: Annotated[
        str | None, typer.Option(help="Instead of GUGABOBO_GITHUB_ORGANIZATION.")
    ] = None,
) -> None:
    if org:
        services.source.override(github_organization=org)
    queues = ("control", *app.MAINTENANCE_QUEUES)
    await run(services, queues, queues)


@command
async def worker(services: Services, queues: Queues = ALL_QUEUES) -> None:
    await run(services, _names(queues), ())


async def run(
    services: Services,
    queues: Collection[str],
    scheduled_queues: Collection[str],
    *,
    channels: Collection[Channel] = (),
    http: bool = False,
) -> None:
    """Until SIGINT or SIGTERM, which lets running jobs finish for a while."""
    logs.configure(services.redact, logging.INFO)
    room = app.capacity(queues, [channel.name for channel in channels])
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with AsyncExitStack() as stack:
        if http:
            from gugabobo.web.gateway import listening

            await stack.enter_async_context(listening(services, channels))
        await stack.enter_async_context(app.working(services, room, scheduled_queues))
        for line in banner.lines(services, queues, http=http):
            say(line)
        sink = partial(intake.accept, services)
        tasks = [asyncio.create_task(channel.receive(sink)) for channel in channels]
        tasks += [asyncio.create_task(outages.watch(services, channel)) for channel in channels]
        if channels:
            tasks.append(asyncio.create_task(llm.load()))
            tasks.append(asyncio.create_task(troubles.watch(services)))
        await stop.wait()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
