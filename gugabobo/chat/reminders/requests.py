"""What a person can ask about reminders, whether by command or through the agent."""

import asyncio
from contextlib import suppress
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from gugabobo.chat.exchange import Exchange
from gugabobo.chat.reminders import store, times, zones
from gugabobo.chat.reminders.tables import Reminder
from gugabobo.config import Settings
from gugabobo.config.zones import label
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.locales import Catalog
from gugabobo.people.accounts import account_of

MOST_CHARS = 500
_CALLED_OFF = "reminder called off"


async def ask_for(
    exchange: Exchange,
    text: str,
    *,
    in_minutes: float = 0,
    at: str = "",
    cron: str = "",
) -> datetime:
    """The reminder is made when the turn commits. Gives its first time, in the person's zone."""
    services, settings, now = exchange.services, exchange.services.settings, exchange.received_at
    person_id = _person(exchange)
    if not 0 < len(text := services.redact(text.strip())) <= MOST_CHARS:
        raise Refusal("reminders.bad_text", most=MOST_CHARS)
    zone = await services.db.read(zones.zone_of, settings, person_id)
    # Looking for a date that never comes takes the cron library a while.
    due = await asyncio.to_thread(
        times.first_due, now, zone, in_minutes=in_minutes, at=at, cron=cron
    )
    if cron:
        await asyncio.to_thread(times.check_pace, cron, now, settings.reminder_min_interval_minutes)
    theirs = await services.db.read(store.of_person, person_id)
    held = sum((_CALLED_OFF, each.id) not in exchange.effects for each in theirs)
    key = ("reminder", text, due, cron)
    if held + exchange.others_of_kind(key) >= settings.reminder_max_per_person:
        raise Refusal("reminders.too_many", most=settings.reminder_max_per_person)
    exchange.effects[key] = partial(_create, exchange, text, due, cron or None)
    return due.astimezone(zone)


def _create(exchange: Exchange, text: str, due: datetime, cron: str | None, tx: Tx) -> None:
    actor, words, settings = exchange.actor, exchange.services.text, exchange.services.settings
    author = account_of(tx, actor.platform, actor.user_id)
    # The person's turns in other chats may have taken the last places meanwhile.
    if len(store.of_person(tx, author.person_id)) >= (most := settings.reminder_max_per_person):
        return exchange.send(tx, words("reminders.too_many", most=most))
    zone = zones.zone_of(tx, settings, author.person_id)
    if cron:  # A later tool of this turn may have changed the zone.
        due = times.next_after(cron, zone, exchange.received_at)
    reminder = Reminder(
        account_id=author.id,
        user_name=exchange.message.user_name,
        **exchange.message.address.model_dump(),
        text=text,
        cron=cron,
        due_at=due,
    )
    store.schedule(tx, tx.insert(reminder), due)
    line = _line(words, reminder, zone)
    receipt = words("reminders.made", line=line, zone=label(zone), id=reminder.id)
    return exchange.send(tx, receipt + exchange.how_to_reply)


async def call_off(exchange: Exchange, number: int) -> None:
    """When the turn commits, so that a reminder that is being moved outlasts a failing model."""
    where = exchange.message.address
    await exchange.services.db.read(store.numbered, exchange.actor, where, number)

    def cancel(tx: Tx) -> None:
        with suppress(NotFound):  # It has come due meanwhile.
            store.cancel(tx, exchange.actor, where, number)

    exchange.effects[_CALLED_OFF, number] = cancel


def listing(tx: Tx, exchange: Exchange) -> str:
    text = exchange.services.text
    zone = zones.zone_of(tx, exchange.services.settings, exchange.actor.person_id)
    found = store.visible(tx, exchange.actor, exchange.message.address)
    found = [each for each in found if (_CALLED_OFF, each.id) not in exchange.effects]
    lines = [_line(text, reminder, zone) for reminder in found] or [text("reminders.none")]
    return "\n".join([*lines, local_time(text, tx.now, zone)])


def change_zone(tx: Tx, exchange: Exchange, zone: ZoneInfo) -> str:
    zones.choose(tx, person_id := _person(exchange), zone)
    follow_zone(tx, exchange.services.settings, person_id)
    return local_time(exchange.services.text, tx.now, zone)


def follow_zone(tx: Tx, settings: Settings, person_id: int) -> None:
    """Recurring reminders keep their time of day in a new zone. A one-off keeps its moment."""
    tx.flush()
    zone = zones.zone_of(tx, settings, person_id)
    for reminder in store.of_person(tx, person_id):
        if reminder.cron and reminder.due_at > tx.now:
            store.unschedule(tx, reminder)
            store.schedule(tx, reminder, times.next_after(reminder.cron, zone, tx.now))


def local_time(text: Catalog, now: datetime, zone: ZoneInfo) -> str:
    return text("reminders.local_time", zone=label(zone), now=times.clock(now, zone))


def _line(text: Catalog, reminder: Reminder, zone: ZoneInfo) -> str:
    when, repeats = times.clock(reminder.due_at, zone), times.repetition(text, reminder.cron)
    return text("reminders.line", id=reminder.id, when=when, repeats=repeats, text=reminder.text)


def _person(exchange: Exchange) -> int:
    if exchange.actor.person_id is None:
        raise Refusal("reminders.needs_chat")
    return exchange.actor.person_id
