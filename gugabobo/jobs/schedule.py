"""The clock only enqueues. A tick is keyed by its time slot, so any number of clocks make one."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from gugabobo.db import Database, DatabaseAway, Json, Tx
from gugabobo.jobs import switches
from gugabobo.jobs.queue import JobKind, ensure
from gugabobo.jobs.tables import Tick

log = logging.getLogger(__name__)
REFRESH_SECONDS = 5


@dataclass(frozen=True)
class Schedule:
    """Enqueues `kind` at start and then `every` so many seconds, or at the times of `cron`."""

    name: str
    kind: JobKind
    every: float | None = None
    cron: str | None = None
    zone: ZoneInfo | None = None
    args: Json = field(default_factory=dict)
    when: Callable[[Tx], bool] | None = field(default=None, compare=False)
    """Saves a job where a glance at the database shows that there is nothing to do."""


def schedule_lane(name: str) -> str:
    """A job that starts a schedule's work early goes here too, so that the two never overlap."""
    return f"schedule:{name}"


def tick(tx: Tx, schedule: Schedule) -> None:
    if switches.is_off(tx, switches.SCHEDULER):
        return
    # A cron tick may come from a host whose clock is a little ahead of the database's.
    moment = tx.now.timestamp() + (0 if schedule.every else 10)
    slot = int(moment // (schedule.every or 60))
    last = tx.get(Tick, schedule.name)
    if (last and last.slot == slot) or (schedule.when and not schedule.when(tx)):
        return
    tx.merge(Tick(name=schedule.name, slot=slot))
    ensure(tx, schedule.kind, schedule.args, lane=schedule_lane(schedule.name))


class Scheduler:
    """Runs while it is entered, and follows changes to what `schedules` returns."""

    def __init__(self, db: Database, schedules: Callable[[], Iterable[Schedule]]) -> None:
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        self._db = db
        self._schedules = schedules
        self._active: dict[str, Schedule] = {}
        self._clock = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})

    async def __aenter__(self) -> Self:
        self._clock.start()
        self._task = asyncio.create_task(self._follow())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        self._clock.shutdown(wait=False)

    async def _follow(self) -> None:
        while True:
            try:
                self._apply({schedule.name: schedule for schedule in self._schedules()})
            except Exception:
                log.exception("Keeping the previous schedules")
            await asyncio.sleep(REFRESH_SECONDS)

    def _apply(self, wanted: dict[str, Schedule]) -> None:
        for name, schedule in list(self._active.items()):
            if wanted.get(name) != schedule or self._is_stranded(schedule):
                self._clock.remove_job(name)
                del self._active[name]
        for name, schedule in wanted.items():
            if name not in self._active:
                self._add(schedule)
                self._active[name] = schedule

    def _is_stranded(self, schedule: Schedule) -> bool:
        """After the clock is set back, an interval would wait for it to catch up."""
        if not schedule.every:
            return False
        wait: timedelta = self._clock.get_job(schedule.name).next_run_time - datetime.now(UTC)
        return wait.total_seconds() > schedule.every + REFRESH_SECONDS

    async def _tick(self, schedule: Schedule) -> None:
        # Stopping cancels one that waits for the writer, which APScheduler would log as a crash.
        with suppress(asyncio.CancelledError):
            try:
                await self._db.write(tick, schedule)
            except DatabaseAway as error:
                log.warning("The schedule %s misses a turn: %s", schedule.name, error)

    def _add(self, schedule: Schedule) -> None:
        from gugabobo.jobs.cron import cron_trigger

        work = {"func": self._tick, "args": (schedule,), "id": schedule.name}
        if schedule.cron:
            self._clock.add_job(**work, trigger=cron_trigger(schedule.cron, schedule.zone or UTC))
        else:
            now = datetime.now(UTC)
            self._clock.add_job(
                **work, trigger="interval", seconds=schedule.every, next_run_time=now
            )
