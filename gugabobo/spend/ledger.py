from dataclasses import asdict, dataclass, field
from datetime import datetime, time, timedelta

from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.errors import Refusal
from gugabobo.llm import Usage
from gugabobo.spend.tables import DaySpend, ModelCall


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


def today(tx: Tx, settings: Settings) -> DaySpend:
    day = tx.now.astimezone(settings.timezone).date().isoformat()
    return tx.get(DaySpend, day) or DaySpend(day=day, total_usd=0, guests_usd=0)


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
    about = {"purpose": charge.purpose, "task_id": charge.task_id, "person_id": charge.person_id}
    tx.add(ModelCall(**about, **asdict(usage)))
    spent = today(tx, settings)
    spent.total_usd += usage.cost_usd
    spent.guests_usd += usage.cost_usd if charge.guest else 0
    tx.add(spent)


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
