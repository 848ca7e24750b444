"""What `/health` says. Anyone may ask, so it names no account, address or cause."""

import asyncio
import time
from collections.abc import Collection
from datetime import timedelta
from typing import Literal

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from gugabobo.db import Json, Tx
from gugabobo.db.engine import DatabaseAway
from gugabobo.jobs import presence, switches
from gugabobo.jobs.tables import JobRow, Status, WorkerRow
from gugabobo.messaging import Channel, outbox
from gugabobo.ops import release
from gugabobo.services import Services

PATIENCE_SECONDS = 5


class Health:
    """One for each process: `services.shared(Health)`."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._channels: Collection[Channel] = ()
        self._listeners: Collection[asyncio.Task[None]] = ()
        self._since = time.monotonic()
        self.phase: Literal["starting", "held", "running"] = "starting"

    def watch(
        self, channels: Collection[Channel], listeners: Collection[asyncio.Task[None]]
    ) -> None:
        """`listeners` should run as long as the process."""
        self._channels, self._listeners = channels, listeners
        self._since, self.phase = time.monotonic(), "running"

    async def report(self) -> Json:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                checks = await self._services.db.read(self._checks)
        except (DatabaseAway, SQLAlchemyError, TimeoutError):
            checks = {"database": False}
        return {
            "status": "ok" if all(checks.values()) and self.phase != "starting" else "failing",
            "phase": self.phase,
            "revision": release.revision(),
            "checks": checks,
        }

    def _checks(self, tx: Tx) -> dict[str, bool]:
        if self.phase != "running":
            return {"database": True}
        lease = self._services.settings.execution_lease_seconds
        long_ago = tx.now - timedelta(seconds=lease)
        workers = tx.scalars(select(WorkerRow).where(WorkerRow.seen_at > long_ago)).all()
        mine = presence.this_process()
        stranded = select(JobRow.id).where(
            JobRow.status == Status.QUEUED,
            JobRow.run_at < long_ago,
            JobRow.queue.not_in({queue for worker in workers for queue in worker.queues}),
            ~JobRow.queue.startswith(outbox.queue_of("")),
        )
        is_young = time.monotonic() - self._since < lease
        return {
            "database": True,
            "worker": is_young or any(worker.id.startswith(mine) for worker in workers),
            "queues": tx.scalar(stranded.limit(1)) is None,
            "receiving": not any(task.done() for task in self._listeners),
            # The switch says that the outage has lasted, so a blip does not count.
            "channels": not any(
                channel.problem() and switches.is_off(tx, switches.of_channel(channel.name))
                for channel in self._channels
            ),
        }
