"""Tokens, money and time, by any of day, week, project, agent and model.

Tokens and money count on the day of each model call, as the budget does. A run, its time and its
result count on the day that it was created.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Row, func, select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.reports import periods, tally
from gugabobo.reports.figures import span, sums
from gugabobo.reports.periods import Step
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks.tables import Task


class By(StrEnum):
    DAY = "day"
    WEEK = "week"
    PROJECT = "project"
    AGENT = "agent"
    MODEL = "model"


class Cost(BaseModel):
    group: dict[By, str]
    runs: int
    seconds: float
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0
    accepted: int
    cost_per_accepted: float | None


OF_CALLS = ("input_tokens", "cached_tokens", "output_tokens", "cost_usd")
_ABOUT = (Task.project, Task.agent, Task.kind)
_CALLS = (
    select(*_ABOUT, ModelCall.purpose, ModelCall.model, func.count().label("calls"))
    .add_columns(*(func.sum(getattr(ModelCall, name)).label(name) for name in OF_CALLS))
    .select_from(ModelCall)
    .outerjoin(Task, Task.id == ModelCall.task_id)
    .group_by(*_ABOUT, ModelCall.purpose, ModelCall.model)
)
_SECONDS = func.sum(tally.SECONDS).label("seconds")


def costs(tx: Tx, settings: Settings, by: Sequence[By], days: int = 30) -> list[Cost]:
    """`days` ends today, and 0 is all time. With no `by`, the one row is the total."""
    zone = settings.timezone
    first, last = span(tx, zone, days)
    step: Step = "day" if By.DAY in by else "week" if By.WEEK in by else "month"
    spent: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    ran: dict[tuple[str, ...], list[Row[Any]]] = defaultdict(list)
    for start, end in periods.bounds(first, last, step, zone):
        day = start.date()
        calls = _CALLS.where(ModelCall.created_at >= start, ModelCall.created_at < end)
        for row in tx.execute(calls):
            spent[_key(by, day, row)].update({n: getattr(row, n) for n in ("calls", *OF_CALLS)})
        runs = sums(start, end, *_ABOUT, Task.model).add_columns(_SECONDS)
        for row in tx.execute(runs):
            ran[_key(by, day, row)].append(row)
    found = []
    for key in sorted({*spent, *ran}):
        total = tally.add(ran[key])
        accepted = tally.ratios(total)["cost_per_accepted"]
        found.append(
            Cost(
                group=dict(zip(by, key, strict=True)),
                runs=total.runs,
                seconds=sum(row.seconds or 0 for row in ran[key]),
                accepted=accepted.sample,
                cost_per_accepted=accepted.value,
                **spent[key],
            )
        )
    return found


def _key(by: Sequence[By], day: date, row: Row[Any]) -> tuple[str, ...]:
    """Work that no agent profile did goes under its kind, such as `review` or `chat`."""
    names = {
        By.DAY: day,
        By.WEEK: periods.start_of(day, "week"),
        By.PROJECT: row.project or "",
        By.AGENT: row.agent or row.kind or row.purpose,
        By.MODEL: row.model,
    }
    return tuple(str(names[name]) for name in by)
