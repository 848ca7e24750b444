"""Removes what has served its purpose. Conversations, memories and records of work stay."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import Select, delete, exists, select
from sqlalchemy.orm import aliased

from gugabobo.chat.reminders.store import FIRE
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind, Schedule
from gugabobo.jobs.tables import UNFINISHED, JobRow, Status
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.ops import logs
from gugabobo.services import Services
from gugabobo.tasks.fix.improvements import AT_PUSH_CARD

log = logging.getLogger(__name__)
PRUNE = JobKind("housekeeping.prune")
EVERY_SECONDS = 3600
BATCH = 500
ABANDONED_DAYS = 2
"""Longer than any run holds a workspace."""
Table = type[JobRow] | type[Delivery]


def _expired(tx: Tx, settings: Settings) -> Iterator[tuple[Table, Select[int]]]:
    before = tx.now - timedelta(days=settings.retention_days)
    # A failed job that people know by name can still be retried, unless a later one did its work.
    later = aliased(JobRow)
    alike = (later.subject == JobRow.subject, later.kind == JobRow.kind, later.id > JobRow.id)
    redone = exists().where(*alike, later.status == Status.DONE)
    called_off = (JobRow.status == Status.CANCELLED) & (JobRow.kind == FIRE.name)
    spent = (JobRow.status == Status.DONE) | JobRow.subject.is_(None) | redone | called_off
    jobs = (JobRow.status.not_in(UNFINISHED), JobRow.finished_at < before, spent)
    # A fix that waits at its push card is cancelled by its job.
    needed = JobRow.subject.is_not(None) & JobRow.subject.in_(AT_PUSH_CARD)
    # One with a topic says what the owners were told already, and which card a quote means.
    settled = Delivery.status.not_in((DeliveryStatus.QUEUED, DeliveryStatus.SENDING))
    replies = (Delivery.topic.is_(None), Delivery.created_at < before, settled)
    yield JobRow, select(JobRow.id).where(*jobs, ~needed).order_by(JobRow.id).limit(BATCH)
    yield Delivery, select(Delivery.id).where(*replies).order_by(Delivery.id).limit(BATCH)


def _any_expired(settings: Settings, tx: Tx) -> bool:
    return any(tx.scalar(ids) for _, ids in _expired(tx, settings))


def _remove_batch(tx: Tx, settings: Settings) -> int:
    batches = (delete(table).where(table.id.in_(ids)) for table, ids in _expired(tx, settings))
    return sum(tx.connection().execute(batch).rowcount for batch in batches)


def schedules(services: Services) -> Iterator[Schedule]:
    yield Schedule(PRUNE.name, PRUNE, EVERY_SECONDS, when=partial(_any_expired, services.settings))


async def prune_rows(services: Services, job: Job) -> None:
    """In batches, as every other writer waits for each."""
    while await job.save(_remove_batch, services.settings):
        pass


def _untouched(paths: Iterable[Path], days: float) -> Iterator[Path]:
    """A folder counts as touched when something directly in it was."""
    for path in paths:
        with suppress(FileNotFoundError):
            newest = max(part.lstat().st_mtime for part in (path, *path.glob("*")))
            if newest < time.time() - days * 86400:
                yield path


def _remove_old_logs(settings: Settings) -> None:
    for path in _untouched(logs.folder(settings).glob("*.jsonl.*"), settings.retention_days):
        path.unlink(missing_ok=True)


def _remove_leftovers_of_runs(services: Services) -> None:
    from gugabobo.sandbox.files import remove

    sandbox = services.sandbox
    for path in _untouched(list(sandbox.root.glob("workspaces/*")), ABANDONED_DAYS):
        remove(path)
    kept = list(sandbox.transcripts.glob("task-[0-9]*"))
    if not any(sandbox.root.glob("workspaces/*")):  # A workspace borrows from the caches.
        kept += [*sandbox.root.glob("caches/*.git"), *sandbox.root.glob("dependencies/*/*")]
    for path in _untouched(kept, services.settings.retention_days):
        # Out of the way in one step, so that nobody finds half of a cache.
        remove(path.replace(path.with_name(f"{path.stem}-old{path.suffix}")))


async def prune_files(services: Services) -> None:
    """Files belong to a machine, so this is no job: any worker might take that."""
    while True:
        try:
            await asyncio.to_thread(_remove_old_logs, services.settings)
            if services.settings.github_configured:
                await asyncio.to_thread(_remove_leftovers_of_runs, services)
        except OSError as error:
            log.warning("Cannot remove old files: %s", error)
        await asyncio.sleep(EVERY_SECONDS)
