"""Watches this host's disk, database and clock, and tells the owners once of each trouble."""

import asyncio
import logging
import shutil
import time
from datetime import UTC, datetime, timedelta

from gugabobo.db import Tx
from gugabobo.jobs.tables import Tick
from gugabobo.messaging import Address, OutcomeUnknown, outbox
from gugabobo.messaging.channel import send_unrecorded
from gugabobo.services import Services

log = logging.getLogger(__name__)

PULSE = "pulse"
LOOKS = 4
LONG_ABSENCE = timedelta(hours=1)
CLOCK_SLACK = timedelta(minutes=5)
LEAST_FREE_BYTES = 10 << 20
CALM_SECONDS = 600
"""Trouble that comes back sooner is the same trouble."""
SEND_SECONDS = 20


async def watch(services: Services) -> None:
    """For the process that runs the channels."""
    told: set[tuple[str, str]] = set()
    troubled_at = float("-inf")
    pulse: asyncio.Task[str | None] | None = None
    misses = 0
    while True:
        settings, text = services.settings, services.text
        if pulse is None or pulse.done():
            pulse = asyncio.create_task(_beat(services, explained=bool(told)))
        await asyncio.sleep(settings.trouble_seconds / LOOKS)
        # Behind a lock, a write does not fail for a long time.
        cause = pulse.result() if pulse.done() else text("troubles.no_answer")
        misses = misses + 1 if cause else 0
        if (free := shutil.disk_usage(settings.data_dir).free) < LEAST_FREE_BYTES:
            notice = text("troubles.disk", folder=settings.data_dir.absolute(), free=free >> 20)
        elif misses >= LOOKS:
            notice = text("troubles.database", cause=cause)
        else:
            if time.monotonic() - troubled_at > CALM_SECONDS:
                told.clear()
            continue
        troubled_at = time.monotonic()
        await tell_directly(services, notice, told)


async def _beat(services: Services, *, explained: bool) -> str | None:
    """Gives the cause, if the database took no write."""
    try:
        await services.db.write(_note_pulse, services, explained=explained)
    except Exception as error:
        return str(error)[:300]
    return None


def _note_pulse(tx: Tx, services: Services, *, explained: bool) -> None:
    last, settings = tx.get(Tick, PULSE), services.settings
    before = datetime.fromtimestamp(last.slot, UTC) if last else tx.now
    tx.merge(Tick(name=PULSE, slot=int(tx.now.timestamp())))
    if before - tx.now > CLOCK_SLACK:
        key = "troubles.clock_back"
    elif tx.now - before > LONG_ABSENCE and not explained:
        key = "troubles.absence"
    else:
        return
    then, now = (f"{at.astimezone(settings.timezone):%Y-%m-%d %H:%M}" for at in (before, tx.now))
    outbox.notify_owners(tx, settings, services.text(key, then=then, now=now), topic=key)


async def tell_directly(services: Services, notice: str, told: set[tuple[str, str]]) -> None:
    """The outbox is in the database, so this goes around it, to the owners in the settings."""
    for platform, user_id in services.settings.owner_accounts - told:
        if (channel := services.channels.get(platform)) is None or not channel.replies:
            continue
        to = Address(platform=platform, chat_id=user_id)
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await send_unrecorded(channel, to, services.redact(notice))
        except Exception as error:
            log.warning("Cannot tell %s %s of trouble: %s", platform, user_id, error)
            if not isinstance(error, OutcomeUnknown | TimeoutError):
                continue
        told.add((platform, user_id))
