"""The figures of the runs that a filter lets through. A run counts on the day it was created."""

from collections import defaultdict
from datetime import date, tzinfo
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import Row, Select, bindparam, func, select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.reports import periods, tally
from gugabobo.reports.periods import DAY, Step
from gugabobo.reports.tables import Verdict
from gugabobo.reports.tally import Ratio, Tally
from gugabobo.spend.tables import DaySpend
from gugabobo.tasks.tables import Task

DIMENSIONS = ("project", "model", "source")
MOST_DAYS = 3660
Name = Annotated[str, Field(max_length=500)]


class Filter(BaseModel):
    """An empty name lets everything through."""

    days: int = Field(30, ge=0, le=MOST_DAYS, description="Up to today. 0 is all time.")
    project: Name = ""
    model: Name = ""
    source: Name = ""


class Figures(BaseModel):
    step: Step
    periods: dict[date, Tally]
    """By the first day of each."""
    projects: dict[str, Tally]
    total: Tally
    ratios: dict[str, Ratio]
    spend_usd: float
    """All model spend in these days, chat included. Only the time filter applies to it."""
    choices: dict[str, list[str]]
    """What the filter's names can be."""


def span(tx: Tx, zone: tzinfo, days: int) -> tuple[date, date]:
    today = tx.now.astimezone(zone).date()
    if days:
        return today - (days - 1) * DAY, today
    oldest = (tx.scalar(select(func.min(Task.created_at))) or tx.now).astimezone(zone).date()
    first_spend = date.fromisoformat(tx.scalar(select(func.min(DaySpend.day))) or str(today))
    return max(min(oldest, first_spend, today), today - MOST_DAYS * DAY), today


def sums(start: Any, end: Any, *keys: Any) -> Select[Any]:
    """The tally of each group of the runs created from `start` until `end`."""
    counts = (value.label(name) for name, value in tally.SUMS.items())
    found = select(*keys, func.count().label("runs"), *counts)
    own = (Verdict.task_id == Task.id) & (Verdict.run_at >= start) & (Verdict.run_at < end)
    found = found.select_from(Task).outerjoin(Verdict, own)
    return found.where(Task.created_at >= start, Task.created_at < end).group_by(*keys)


def figures(tx: Tx, settings: Settings, chosen: Filter) -> Figures:
    zone = settings.timezone
    first, last = span(tx, zone, chosen.days)
    step = periods.step_for(first, last)
    choices = {name: _values(tx, getattr(Task, name)) for name in DIMENSIONS}
    query = sums(bindparam("start"), bindparam("end"), Task.project).where(
        # Naming every project has the index give the runs ready grouped.
        Task.project.in_([chosen.project] if chosen.project else ["", *choices["project"]]),
        *(getattr(Task, name) == value for name in DIMENSIONS if (value := getattr(chosen, name))),
    )
    by_period: dict[date, Tally] = {}
    by_project: dict[str, list[Row[Any]]] = defaultdict(list)
    # One query for each period: neither database then needs to know about time zones.
    for start, end in periods.bounds(first, last, step, zone):
        rows = tx.connection().execute(query, {"start": start, "end": end}).all()
        by_period[start.date()] = tally.add(rows)
        for row in rows:
            by_project[row.project].append(row)
    total = tally.add([row for rows in by_project.values() for row in rows])
    spent = select(func.sum(DaySpend.total_usd)).where(DaySpend.day.between(str(first), str(last)))
    return Figures(
        step=step,
        periods=by_period,
        projects={name: tally.add(rows) for name, rows in by_project.items()},
        total=total,
        ratios=tally.ratios(total),
        spend_usd=tx.scalar(spent) or 0,
        choices=choices,
    )


def _values(tx: Tx, column: Any) -> list[str]:
    """Hops along the column's index from value to value, where DISTINCT would read every run."""
    after = select(func.min(column).label("value"))
    found = after.where(column > "").cte(recursive=True)
    following = after.where(column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return [value for value in tx.scalars(select(found)) if value]
