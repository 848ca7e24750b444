"""Sends one digest a day. The day is marked in the transaction that queues the messages."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal, cause_of
from gugabobo.github.errors import Unavailable
from gugabobo.jobs import Job, enqueue
from gugabobo.messaging import outbox
from gugabobo.people import Actor, Role, audit
from gugabobo.people.accounts import owner_accounts
from gugabobo.reports import outcomes, slack
from gugabobo.reports.digest import Digest, Window, compose
from gugabobo.reports.periods import DAY
from gugabobo.reports.tables import SentDigest
from gugabobo.services import Services

LONGEST_GAP = timedelta(days=7)


def due(tx: Tx, settings: Settings) -> Window | None:
    """What today's digest covers, if it is time for it: all since the one before."""
    today = tx.now.astimezone(settings.timezone).date()
    end = datetime.combine(today, settings.digest_time, settings.timezone)
    if tx.now < end or tx.get(SentDigest, str(today)) is not None:
        return None
    previous = tx.scalar(select(func.max(SentDigest.until))) or end - DAY
    window = Window(max(previous, end - LONGEST_GAP), end)
    return window if window.is_eventful(tx) else None


async def send_due(services: Services, job: Job) -> None:
    settings = services.settings
    if not (window := await services.db.read(due, settings)):
        return None
    digest = await fresh(services, window)

    def send(tx: Tx) -> None:
        if tx.get(SentDigest, day := str(window.end.date())):
            return
        tx.add(SentDigest(day=day, until=window.end))
        outbox.notify_owners(tx, settings, digest.as_text(), topic=f"digest:{day}")
        if settings.slack_webhook_url:
            enqueue(tx, slack.POST, {"digest": digest.model_dump()})

    return await job.commit(send)


async def fresh(services: Services, window: Window | None = None) -> Digest:
    """Of the last 24 hours, unless told. It is wanted most when GitHub is failing."""
    trouble = ""
    try:
        await outcomes.collect(services)
    except (Refusal, Later, Unavailable) as error:
        trouble = cause_of(error, services.text)
    now = datetime.now(UTC)
    return await services.db.read(compose, services, window or Window(now - DAY, now), trouble)


async def send_now(services: Services, actor: Actor, digest: Digest) -> None:
    """An extra one: the day's own still goes out."""
    actor.require(Role.OWNER)

    def send(tx: Tx) -> None:
        if not (owner_accounts(tx, services.settings) or services.settings.slack_webhook_url):
            raise Refusal("reports.nobody")
        audit(tx, actor, "digest.sent", digest.title)
        outbox.notify_owners(tx, services.settings, digest.as_text(), topic="digest:extra")

    await services.db.write(send)
    try:
        await slack.post(services.settings, digest)
    except (Later, slack.Unreachable) as error:
        raise Refusal("reports.slack_failed", cause=error) from None
