from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import cast

from sqlalchemy import Table, bindparam, insert, select, update

from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.errors import Refusal
from gugabobo.llm import Usage
from gugabobo.spend.tables import DaySpend, ModelCall

# Every chat turn runs these statements, so they are built once and bypass the ORM.
_days = cast(Table, DaySpend.__table__)
_on_day = _days.c.day == bindparam("on_day")
_SPENT = select(_days.c.total_usd, _days.c.guests_usd).where(_on_day)
_ADD = update(_days).where(_on_day)
_ADD = _ADD.values(
    total_usd=_days.c.total_usd + bindparam("total"),
    guests_usd=_days.c.guests_usd + bindparam("guests"),
)
_NEW_CALL = insert(cast(Table, ModelCall.__table__))


class BudgetSpent(Refusal):
    """Holds until the next day starts."""

    def __init__(self, seconds: float) -> None:
        super().__init__("spend.budget_spent")
        self.seconds = seconds


@dataclass(frozen=True)
class Charge:
    """What calls are made for."""

    purpose: str
    guest: bool = False
    """Someone other than an owner caused them, so the owners' share cannot pay."""
    task_id: int | None = None
    person_id: int | None = None


def day_of(tx: Tx, settings: Settings) -> str:
    return tx.now.astimezone(settings.timezone).date().isoformat()


def today(tx: Tx, settings: Settings) -> DaySpend:
    day = day_of(tx, settings)
    total, guests = tx.connection().execute(_SPENT, {"on_day": day}).first() or (0, 0)
    return DaySpend(day=day, total_usd=total, guests_usd=guests)


def remaining(tx: Tx, settings: Settings, *, guest: bool) -> float:
    spent = today(tx, settings)
    left = settings.daily_budget_usd - spent.total_usd
    for_guests = settings.daily_budget_usd * (1 - settings.owner_budget_share) - spent.guests_usd
    return min(left, for_guests) if guest else left


def check_budget(tx: Tx, settings: Settings, charge: Charge) -> None:
    if remaining(tx, settings, guest=charge.guest) <= 0:
        tomorrow = tx.now.astimezone(settings.timezone).date() + timedelta(days=1)
        midnight = datetime.combine(tomorrow, time(), settings.timezone)
        raise BudgetSpent((midnight - tx.now).total_seconds())


def record(tx: Tx, settings: Settings, charge: Charge, usage: Usage) -> None:
    connection, day = tx.connection(), day_of(tx, settings)
    about = {"purpose": charge.purpose, "task_id": charge.task_id, "person_id": charge.person_id}
    connection.execute(_NEW_CALL, about | vars(usage))
    total, guests = usage.cost_usd, usage.cost_usd if charge.guest else 0
    if not connection.execute(_ADD, {"on_day": day, "total": total, "guests": guests}).rowcount:
        connection.execute(insert(_days), {"day": day, "total_usd": total, "guests_usd": guests})


@dataclass
class Spending:
    """The meter for one piece of work. Its writes are not fenced: money spent stays spent."""

    db: Database
    settings: Settings
    charge: Charge
    calls: list[Usage] = field(default_factory=list)

    @property
    def cost_usd(self) -> float:
        return sum(call.cost_usd for call in self.calls)

    async def admit(self) -> None:
        await self.db.read(check_budget, self.settings, self.charge)

    async def record(self, usage: Usage) -> None:
        self.calls.append(usage)
        await self.db.write(record, self.settings, self.charge, usage)
