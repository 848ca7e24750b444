"""The long-lived processes. They differ only in their channels, queues and schedules."""

import asyncio
import gc
import logging
import signal
from collections.abc import Collection
from contextlib import AsyncExitStack
from functools import partial

from gugabobo import app, approvals, llm
from gugabobo.chat import outages
from gugabobo.cli.support import long_lived
from gugabobo.cli.terminal import say
from gugabobo.jobs.worker import Worker
from gugabobo.messaging import Channel
from gugabobo.ops import banner, logs, release, watchdog
from gugabobo.ops.health import Health
from gugabobo.services import Services

log = logging.getLogger(__name__)
ALL_QUEUES = ",".join(app.CAPACITY)
HOLD_POLL_SECONDS = 0.1
CHAT_QUEUES = ("control", "chat", "memory")


def _names(queues: str) -> list[str]:
    return queues.replace(",", " ").split()


@long_lived
async def serve(services: Services, queues: str = ALL_QUEUES) -> None:
    channels = services.channels.values()
    await run(services, _names(queues), app.CAPACITY, channels=channels, http=True)


@long_lived
async def api(services: Services, queues: str = ALL_QUEUES) -> None:
    channels = services.channels.values()
    # The sandbox's one schedule is no maintenance: it clears up after coding runs.
    scheduled = {*CHAT_QUEUES, *{"sandbox"}.intersection(_names(queues))}
    await run(services, _names(queues), scheduled, channels=channels, http=True)


@long_lived
async def daemon(
    services: Services,
    org: str | None = None,
) -> None:
    if org:
        services.source.override(github_organization=org)
    queues = ("control", *app.MAINTENANCE_QUEUES)
    await run(services, queues, queues)


@long_lived
async def worker(services: Services, queues: str = ALL_QUEUES) -> None:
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
    room = app.capacity(queues, [channel.name for channel in channels])
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with AsyncExitStack() as stack:
        stack.enter_context(logs.to_file(services.settings, services.redact))
        if http:
            from gugabobo.web.gateway import listening

            await stack.enter_async_context(listening(services, channels))
        if release.is_held() and not await _wait_out_hold(services, stop):
            return
        await stack.enter_async_context(app.working(services, room, scheduled_queues))
        # What the start made lasts for good. From here on, collections must be short.
        gc.freeze()
        gc.set_threshold(10_000, 3, 10)
        sink = partial(app.accept, services)
        tasks = [asyncio.create_task(channel.receive(sink)) for channel in channels]
        tasks += [asyncio.create_task(outages.watch(services, channel)) for channel in channels]
        services.shared(Health).watch(channels, tuple(tasks))
        for line in await services.db.read(banner.lines, services, queues, http=http):
            say(line)
        if replying := [channel.name for channel in channels if channel.replies]:
            await services.db.write(approvals.send_withheld, services.settings, replying)
        if services.settings.github_configured:
            tasks.append(asyncio.create_task(_introduce(services)))
        if channels:
            tasks.append(asyncio.create_task(llm.load()))
            tasks.append(asyncio.create_task(watchdog.watch(services)))
        await stop.wait()
        log.info("Stopping on SIGTERM or SIGINT: running jobs have %s s", app.DRAIN_SECONDS)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _introduce(services: Services) -> None:
    say("\n".join(await banner.github_lines(services)))


async def _wait_out_hold(services: Services, stop: asyncio.Event) -> bool:
    """Tries all that reaches nobody, so that a broken release fails while it can be undone."""
    await llm.load()
    list(app.schedules(services, app.CAPACITY))
    handlers = app.handlers(services)
    async with Worker(services.db, services.settings, handlers, {}, redact=services.redact):
        services.shared(Health).phase = "held"
        say(services.text("deployment.holding"))
        while release.is_held() and not stop.is_set():
            await asyncio.sleep(HOLD_POLL_SECONDS)
    return not stop.is_set()
