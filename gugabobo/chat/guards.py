"""How much people other than owners may ask. Each limit is explained once, and then is silent."""

from dataclasses import dataclass, replace
from typing import cast

from sqlalchemy import Table, bindparam, insert, select, update

from gugabobo.chat import conversations
from gugabobo.chat.tables import Allowance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.locales import Catalog
from gugabobo.messaging import Inbound, Outbound, outbox
from gugabobo.spend.ledger import day_of

_table = cast(Table, Allowance.__table__)
_whose = _table.c.conversation_id == bindparam("whose")
_USED = select(*_table.c["minute_began", "this_minute", "day", "this_day"]).where(_whose)
_UPDATE, _INSERT = update(_table).where(_whose), insert(_table)


@dataclass(frozen=True)
class Used:
    minute_began: float
    this_minute: int
    day: str
    this_day: int


@dataclass(frozen=True)
class Limit:
    """One that has been reached."""

    key: str
    occasion: str
    """The same for as long as one explanation should last."""


def admit(
    tx: Tx, settings: Settings, person_id: int, message: Inbound, *, for_model: bool
) -> Limit | None:
    """Counts the message, unless it is past a limit. Commands still work past the daily quota."""
    person, where = conversations.direct(person_id), message.address
    rates = {person: settings.chat_rate_per_minute}
    if where.is_group:
        group = conversations.group(where.platform, where.chat_id)
        rates[group] = settings.chat_group_rate_per_minute
    used = {whose: _used(tx, settings, whose, message.written_at) for whose in rates}
    if for_model and 0 < settings.chat_daily_quota <= used[person].this_day:
        return Limit("chat.quota_used", f"{person}:{used[person].day}")
    for whose, most in rates.items():
        if 0 < most <= used[whose].this_minute:
            return Limit("chat.too_fast", f"{whose}:{used[whose].minute_began}")
    for whose, so_far in used.items():
        minute, day = so_far.this_minute + 1, so_far.this_day + for_model
        _save(tx, whose, replace(so_far, this_minute=minute, this_day=day))
    return None


def explain(tx: Tx, settings: Settings, message: Inbound, limit: Limit) -> None:
    topic = f"{limit.key}:{limit.occasion}"
    if not outbox.has_told(tx, topic):
        reply_to = message.message_id if message.address.is_group else None
        notice = Outbound(text=Catalog(settings.language)(limit.key), reply_to=reply_to)
        outbox.send(tx, message.address, notice, topic=topic)


def carry_over(tx: Tx, settings: Settings, from_person: int, to_person: int) -> None:
    """Linking and unlinking make no fresh quota."""
    source, target = map(conversations.direct, (from_person, to_person))
    so_far, more = _used(tx, settings, target), _used(tx, settings, source).this_day
    _save(tx, target, replace(so_far, this_day=max(so_far.this_day, more)))


def _used(tx: Tx, settings: Settings, whose: str, written_at: float | None = None) -> Used:
    """A minute goes by when a message was written: after downtime, hours' worth come at once."""
    now, day = tx.now.timestamp(), day_of(tx, settings)
    at = min(written_at or now, now)
    if (row := tx.connection().execute(_USED, {"whose": whose}).first()) is None:
        return Used(at, 0, day, 0)
    same_minute = at - 60 < row.minute_began <= now  # it began later if the clock was set back
    began, count = (row.minute_began, row.this_minute) if same_minute else (at, 0)
    return Used(began, count, day, row.this_day if row.day == day else 0)


def _save(tx: Tx, whose: str, used: Used) -> None:
    if not tx.connection().execute(_UPDATE, {"whose": whose, **vars(used)}).rowcount:
        tx.connection().execute(_INSERT, {"conversation_id": whose, **vars(used)})
