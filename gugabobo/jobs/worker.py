"""Claims jobs as they become due, runs their handlers and keeps their leases alive."""

import asyncio
import errno
import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

from sqlalchemy import ColumnElement, Row, delete

from gugabobo import fence
from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.errors import Later, Outage, Refusal
from gugabobo.jobs import leases, queue
from gugabobo.jobs.control import CANCELLATION
from gugabobo.jobs.job import PAUSE_AFTER_FAULT_SECONDS, Job
from gugabobo.jobs.presence import Presence
from gugabobo.jobs.tables import Status, WorkerRow
from gugabobo.locales import Catalog

log = logging.getLogger(__name__)
Handler = Callable[[Job], Awaitable[None]]


class Worker:
    """Works while it is entered. On the way out it gives running jobs `drain_seconds` to end.

    `on_trouble` hears of refusals, and of outages with the seconds waited so far. With it, a job
    outlasts an outage if its failure would need handling. Other jobs come round again anyway, and
    a command should fail promptly.
    """

    def __init__(
        self,
        db: Database,
        settings: Settings,
        handlers: Mapping[str, Handler],
        capacity: Mapping[str, int],
        *,
        redact: Callable[[str], str],
        only: Iterable[ColumnElement[bool]] = (),
        drain_seconds: float = 0,
        on_trouble: Callable[[Tx, Outage | Refusal, float], None] | None = None,
    ) -> None:
        self._db = db
        self._settings = settings
        self._handlers = handlers
        self._capacity = capacity
        self._redact = redact
        self._claim_statement = leases.claim_statement(*only)
        self._drain_seconds = drain_seconds
        self._on_trouble = on_trouble
        self._running: dict[Job, asyncio.Task[None]] = {}
        self._load: Counter[str] = Counter()
        self._signals: set[str] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._woken = asyncio.Event()
        self._stop_watching = threading.Event()
        self._claiming = True

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._presence = Presence(self._settings.data_dir)
        self.id = self._presence.id
        self._db.listeners.append(self._signal)
        self._watcher = threading.Thread(target=self._watch, name="db-watch", daemon=True)
        self._watcher.start()
        self._loops = [
            asyncio.create_task(self._repeat(step)) for step in (self._dispatch, self._heartbeat)
        ]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._claiming = False
        if self._running and self._drain_seconds:
            await asyncio.wait(self._running.values(), timeout=self._drain_seconds)
        self._db.listeners.remove(self._signal)
        self._stop_watching.set()
        tasks = [*self._loops, *self._running.values()]
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.to_thread(self._watcher.join)
        try:
            await self._db.write(self._sign_off)
        finally:
            self._presence.leave()

    def _sign_off(self, tx: Tx) -> None:
        for job_id, token in leases.wanted_attempts(tx, self.id):
            self._release(tx, job_id, token, Later(0, "its worker was stopped"))
        tx.execute(delete(WorkerRow).where(WorkerRow.id == self.id))

    def _signal(self, signals: Iterable[str]) -> None:
        self._loop.call_soon_threadsafe(self._wake, *signals)

    def _wake(self, *signals: str) -> None:
        self._signals.update(signals)
        self._woken.set()

    def _watch(self) -> None:
        everything = [*self._capacity, CANCELLATION]
        while not self._stop_watching.is_set():
            try:
                self._db.dialect.watch(lambda: self._signal(everything), self._stop_watching)
            except Exception as error:
                log.warning("Cannot watch the database: %s", error)
                self._stop_watching.wait(PAUSE_AFTER_FAULT_SECONDS)

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await step()
            except Exception as error:
                log.error("The worker cannot use the database: %s", error)
                await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)
                self._wake(*self._capacity)

    async def _dispatch(self) -> None:
        await self._woken.wait()
        self._woken.clear()
        signals, self._signals = self._signals, set()
        room = {
            name: most - self._load[name]
            for name, most in self._capacity.items()
            if name in signals and self._load[name] < most and self._claiming
        }
        if room:
            held_until = self._lease_end()
            for name, rows, wait in await self._db.write(self._claim, room):
                for row in rows:
                    self._start(Job(self._db, row), held_until)
                if timer := self._timers.pop(name, None):
                    timer.cancel()
                if wait is not None:
                    self._timers[name] = self._loop.call_later(wait, self._wake, name)
                if len(rows) == room[name]:
                    self._wake(name)
        if CANCELLATION in signals and self._running:
            await self._stop_unwanted()

    def _claim(
        self, tx: Tx, room: Mapping[str, int]
    ) -> list[tuple[str, list[Row[Any]], float | None]]:
        seconds = self._settings.execution_lease_seconds
        return [
            (
                name,
                leases.claim(tx, name, most, self.id, seconds, self._claim_statement),
                leases.seconds_until_due(tx, name),
            )
            for name, most in room.items()
        ]

    async def _stop_unwanted(self) -> None:
        running = dict(self._running)
        wanted = await self._db.read(leases.wanted_attempts, self.id)
        for job, task in running.items():
            if (job.id, job.token) not in wanted and not job.committed and not task.cancelling():
                task.cancel()

    async def _heartbeat(self) -> None:
        dead = self._presence.dead_workers()
        running, held_until = {(job.id, job.token): job for job in self._running}, self._lease_end()
        for attempt in await self._db.write(self._renew, list(running), dead) & running.keys():
            running[attempt].held_until = held_until
        for name in dead:
            self._presence.forget(name)
        self._wake(*self._capacity, CANCELLATION)
        await asyncio.sleep(self._settings.execution_heartbeat_seconds)

    def _renew(
        self, tx: Tx, attempts: list[tuple[int, str]], dead: list[str]
    ) -> set[tuple[int, str]]:
        renewed = leases.renew(tx, attempts, self._settings.execution_lease_seconds)
        leases.follow_clock(tx)
        leases.reclaim(tx, dead)
        long_gone = WorkerRow.seen_at < tx.now - timedelta(days=1)
        tx.execute(delete(WorkerRow).where(WorkerRow.id.in_(dead) | long_gone))
        tx.merge(WorkerRow(id=self.id, queues=list(self._capacity), seen_at=tx.now))
        return renewed

    def _lease_end(self) -> float:
        """Taken before the write that grants the lease, so it errs on the early side."""
        return time.monotonic() + self._settings.execution_lease_seconds

    def _start(self, job: Job, held_until: float) -> None:
        def ended(_task: object) -> None:
            del self._running[job]
            if self._load[job.queue] == self._capacity[job.queue]:
                self._wake(job.queue)
            self._load[job.queue] -= 1

        job.held_until = held_until
        self._load[job.queue] += 1
        self._running[job] = asyncio.create_task(self._attempt(job), name=f"{job.kind} {job.id}")
        self._running[job].add_done_callback(ended)

    async def _attempt(self, job: Job) -> None:
        fence.held_until.set(lambda: job.held_until)
        fence.job_id.set(job.id)
        try:
            await self._handlers[job.kind](job)
            if not job.committed:
                await job.commit(lambda tx: None)
        except (asyncio.CancelledError, leases.LeaseLost):
            await self._give_back(job, Later(0, "the attempt was interrupted"))
        except (Later, Refusal) as reason:
            log.info("Job %s (%s): %s", job.id, job.kind, reason)
            await self._give_back(job, reason)
        except Exception as error:
            say = log.warning if _is_known(error) else log.exception
            say("Job %s (%s) failed on attempt %s: %s", job.id, job.kind, job.attempt, error)
            await self._give_back(job, error)

    async def _give_back(self, job: Job, reason: Exception) -> None:
        """Keeps trying while the database is away, or the job would wait out its lease."""
        while True:
            try:
                return await self._db.write(self._release, job.id, job.token, reason)
            except Exception as error:
                log.error("Cannot release job %s: %s", job.id, error)
                if not self._claiming:
                    return None
                with suppress(asyncio.CancelledError):
                    await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)

    def _release(self, tx: Tx, job_id: int, token: str, reason: Exception) -> None:
        if (row := leases.held(tx, job_id, token)) is None:
            return
        if isinstance(reason, Later):
            leases.release(tx, row, self._redact(str(reason)), after=reason.seconds, counts=False)
        elif isinstance(reason, Refusal) and not row.cancel_requested:
            cause = reason.render(Catalog(self._settings.language))
            queue.end(tx, row, Status.FAILED, error=self._redact(cause))
            if self._on_trouble:
                self._on_trouble(tx, reason, 0)
        else:
            words = str(reason) if _is_known(reason) else ""
            cause = self._redact(words or f"{type(reason).__name__}: {reason}")
            if self._on_trouble and row.on_failure and (outage := _as_outage(reason)):
                self._on_trouble(tx, outage, leases.wait_out(tx, row, cause))
            else:
                leases.release(tx, row, cause)


class DiskFull(Outage):
    service = "disk"


def _is_known(error: Exception) -> bool:
    """Its own words say what is wrong, where a bug needs its class and its traceback."""
    return isinstance(error, Outage) or _as_outage(error) is not None


def _as_outage(error: Exception) -> Outage | None:
    # Git and the container engine pass the system's error on as text.
    if os.strerror(errno.ENOSPC).lower() in str(error).lower():
        return DiskFull(str(error))
    return error if isinstance(error, Outage) and error.service else None
