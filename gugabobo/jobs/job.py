"""What a handler holds: one attempt at one job."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Row

from gugabobo.db import Database, DatabaseAway, Json, Tx
from gugabobo.jobs import leases, queue
from gugabobo.jobs.tables import Status

P = ParamSpec("P")
T = TypeVar("T")

PAUSE_AFTER_FAULT_SECONDS = 1
LONGEST_WAIT_SECONDS = 3600


class Job:
    def __init__(self, db: Database, row: Row[Any]) -> None:
        self._db = db
        self.id: int = row.id
        self.kind: str = row.kind
        self.queue: str = row.queue
        self.lane: str | None = row.lane
        self.args: Json = row.args
        self.attempt: int = row.attempts
        self.max_attempts: int = row.max_attempts
        """More than its kind's, while a server waits out an outage."""
        self.created_at: datetime = row.created_at
        self.token: str = row.lease_token
        self.result: Json | None = None
        """Stored by `commit`, for whoever waits for the job."""
        self.committed = False
        self._lease_seconds: float = (row.lease_until - row.started_at).total_seconds()
        self.held_until = float("inf")
        """Until this `time.monotonic()`, no other worker can take it. Its worker keeps it true."""

    async def save(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Write progress if the lease still holds. The job goes on."""

        def fenced(tx: Tx) -> T:
            leases.fence(tx, self.id, self.token)
            return work(tx, *args, **kwargs)

        return await self._write(fenced)

    async def commit(
        self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Check the lease, write results, enqueue what follows and finish, in one transaction."""

        def fenced(tx: Tx) -> T:
            row = leases.fence(tx, self.id, self.token)
            value = work(tx, *args, **kwargs)
            queue.end(tx, row, Status.DONE, result=self.result)
            self.committed = True
            return value

        return await self._write(fenced)

    async def _write(self, fenced: Callable[[Tx], T]) -> T:
        """Waits for the database, because a new attempt would pay or send a second time."""

        def renewed(tx: Tx) -> T:
            leases.renew(tx, [(self.id, self.token)], self._lease_seconds)
            return fenced(tx)

        work, deadline = fenced, time.monotonic() + LONGEST_WAIT_SECONDS
        while True:
            try:
                return await self._db.write(work)
            except DatabaseAway:
                work, self.committed = renewed, False
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)
