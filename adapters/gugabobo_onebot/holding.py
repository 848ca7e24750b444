"""NapCat reports an event once, so one that cannot be stored waits in memory until it can."""

import asyncio
import logging
from collections import deque

from gugabobo.db import DatabaseAway
from gugabobo.messaging import Event, Sink

log = logging.getLogger("gugabobo.onebot")

MOST_HELD = 5000
PAUSE_SECONDS = 1


class Holding:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._held: deque[Event] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def take(self, event: Event) -> None:
        if not self._held:
            try:
                return await self._sink(event)
            except DatabaseAway as error:
                log.error("Holding QQ messages in memory: %s", error)
        if len(self._held) >= MOST_HELD:
            return log.error("Dropped a QQ message: %s wait for the database", MOST_HELD)
        self._held.append(event)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return None

    async def _drain(self) -> None:
        while self._held:
            try:
                await self._sink(self._held[0])
            except DatabaseAway:
                await asyncio.sleep(PAUSE_SECONDS)
                continue
            except Exception:
                log.exception("Could not store a QQ message")
            self._held.popleft()
