"""Days, weeks and months in the configured zone, where a day need not last 24 hours."""

from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Literal

Step = Literal["day", "week", "month"]
DAY = timedelta(days=1)


def start_of(day: date, step: Step) -> date:
    if step == "week":
        return day - day.weekday() * DAY
    return day.replace(day=1) if step == "month" else day


def starts(first: date, last: date, step: Step) -> list[date]:
    """The first day of each period, cut to the span."""
    days = (first + n * DAY for n in range((last - first).days + 1))
    return [day for day in days if day == first or day == start_of(day, step)]


def bounds(first: date, last: date, step: Step, zone: tzinfo) -> list[tuple[datetime, datetime]]:
    """The midnight at which each period starts, and the one at which it is over."""
    days = [*starts(first, last, step), last + DAY]
    return list(pairwise(datetime.combine(day, time(), zone) for day in days))


def step_for(first: date, last: date) -> Step:
    """The finest that a chart can still show."""
    days = (last - first).days + 1
    return "day" if days <= 92 else "week" if days <= 730 else "month"
