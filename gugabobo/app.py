"""Puts a process together: which handlers exist, which queues it serves, what it schedules."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

from sqlalchemy import func, select

from gugabobo.chat import intake
from gugabobo.chat.drafts.wiring import WIRING as DRAFTS
from gugabobo.chat.memory.wiring import WIRING as MEMORY
from gugabobo.chat.reminders.wiring import WIRING as REMINDERS
from gugabobo.chat.wiring import WIRING as CHAT
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Schedule, control
from gugabobo.jobs.schedule import Scheduler
from gugabobo.jobs.tables import HOLDS_LANE, UNFINISHED, JobRow, Status
from gugabobo.jobs.worker import Handler, Worker
from gugabobo.locales import terms
from gugabobo.messaging import Event, delivery, expiry, outbox
from gugabobo.ops import owner_code, troubles
from gugabobo.ops.wiring import WIRING as OPERATIONS
from gugabobo.policy.wiring import WIRING as POLICY
from gugabobo.releases.wiring import WIRING as RELEASES
from gugabobo.reports.wiring import WIRING as REPORTS
from gugabobo.services import Services
from gugabobo.tasks.fix.wiring import WIRING as FIXES
from gugabobo.tasks.projects.wiring import WIRING as PROJECTS
from gugabobo.tasks.review.wiring import WIRING as REVIEWS

WIRINGS = (
    *(CHAT, MEMORY, REMINDERS, DRAFTS),
    *(POLICY, REVIEWS, FIXES, PROJECTS, RELEASES),
    *(REPORTS, OPERATIONS),
)
LONGEST_WAIT = timedelta(minutes=10)
"""Of a command, for a job that is put off. A spent budget puts one off until midnight."""
CAPACITY = {"control": 16, "chat": 128, "memory": 2, "github": 16, "sandbox": 2}
"""How many jobs of each queue one process runs at a time."""
SEND_CAPACITY = 32
MAINTENANCE_QUEUES = ("github", "sandbox")
DRAIN_SECONDS = 20


async def accept(services: Services, event: Event) -> None:
    """The way in for every channel's events."""
    if not await owner_code.takes(services, event):
        await intake.accept(services, event)


def handlers(services: Services) -> dict[str, Handler]:
    return {
        outbox.DELIVER.name: partial(delivery.deliver, services.db, services.channels),
        outbox.EDIT.name: partial(delivery.edit, services.db, services.channels),
        outbox.GIVE_UP.name: delivery.give_up,
        expiry.EXPIRE.name: partial(expiry.expire, services.channels, services.text),
        **{
            kind.name: partial(handler, services)
            for wiring in WIRINGS
            for kind, handler in wiring.handlers.items()
        },
    }


def capacity(queues: Collection[str], channels: Collection[str] = ()) -> dict[str, int]:
    if unknown := set(queues) - set(CAPACITY):
        raise Refusal("cli.unknown_queues", names=", ".join(unknown), known=", ".join(CAPACITY))
    sending = {outbox.queue_of(name): SEND_CAPACITY for name in channels}
    return {name: CAPACITY[name] for name in queues} | sending


def schedules(services: Services, queues: Collection[str]) -> Iterator[Schedule]:
    if expiry.EXPIRE.queue in queues:
        yield expiry.SCHEDULE
    for wiring in WIRINGS:
        yield from (item for item in wiring.schedules(services) if item.kind.queue in queues)


@asynccontextmanager
async def working(
    services: Services, room: dict[str, int], scheduled_queues: Collection[str]
) -> AsyncIterator[None]:
    """A long-lived worker with its clock and the packages' background tasks."""
    worker = Worker(
        services.db,
        services.settings,
        handlers(services),
        room,
        redact=services.redact,
        drain_seconds=DRAIN_SECONDS,
        on_trouble=partial(troubles.report, services),
    )
    async with worker, Scheduler(services.db, partial(schedules, services, scheduled_queues)):
        chores = [chore(services) for wiring in WIRINGS for chore in wiring.background]
        tasks = [asyncio.ensure_future(chore) for chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class PutOff(Refusal):
    """A command does not wait for this job, which stays queued."""


async def run_here(
    services: Services,
    job_id: int,
    queues: Collection[str] = tuple(CAPACITY),
    progress: Callable[[int, int], None] | None = None,
) -> JobRow:
    """For a command: run a job and all that follows from it on `queues`, and wait for the end.

    A running server may take some of the jobs, which comes to the same. Messages are left for it to
    send. `progress` hears how many jobs have ended, and of how many.
    """

    def counts(tx: Tx) -> tuple[int, int]:
        family = select(func.count().filter(JobRow.status.not_in(UNFINISHED)), func.count())
        family = family.where(control.descends_from(job_id), JobRow.queue.in_(queues))
        ended, total = tx.execute(family).one()
        if ended < total:
            refuse_long_wait(tx)
        return ended, total

    def refuse_long_wait(tx: Tx) -> None:
        heads = select(JobRow).where(*only, HOLDS_LANE, JobRow.queue.in_(queues))
        first = tx.scalar(heads.order_by(JobRow.run_at).limit(1))
        if first and first.run_at > tx.now + LONGEST_WAIT:
            raise PutOff("cli.job_put_off", id=first.id, cause=first.error)

    only = [control.needed_by(job_id)]
    settings, room = services.settings, capacity(queues)
    async with Worker(
        services.db, settings, handlers(services), room, redact=services.redact, only=only
    ):
        while True:
            ended, total = await services.db.read(counts)
            if progress:
                progress(ended, total)
            if ended == total:
                break
            await asyncio.sleep(0.03)
    row = await services.db.read(Tx.require, JobRow, job_id)
    if row.status != Status.DONE:
        error = row.error or terms.word(services.text, row.status)
        raise Refusal("cli.job_failed", id=row.id, error=error)
    return row
