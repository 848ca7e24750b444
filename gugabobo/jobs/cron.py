"""Crontab lines as cron itself reads them."""

import re
from datetime import tzinfo
from typing import Any

from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_RANGE = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")


def cron_trigger(line: str, zone: tzinfo) -> Any:
    """An APScheduler trigger. Raises ValueError for a line that cron would reject."""
    fields = line.lower().split()
    if len(fields) != 5:
        raise ValueError("a cron line has five fields: minute, hour, day, month and weekday")
    minute, hour, day, month, weekday = fields
    common = {"minute": minute, "hour": hour, "month": month, "timezone": zone}
    weekdays = ",".join(_day_names(item) for item in weekday.split(","))
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=weekdays, **common)
    # With both set, cron fires on either; APScheduler would ask for both.
    return OrTrigger([CronTrigger(day=day, **common), CronTrigger(day_of_week=weekdays, **common)])


def _day_names(item: str) -> str:
    """Cron counts days from Sunday and APScheduler from Monday, so names go between them."""
    numbers = item
    for number, name in enumerate(_DAYS[:7]):
        numbers = numbers.replace(name, str(number))
    if not (match := _DAY_RANGE.fullmatch(numbers)):
        raise ValueError(f"{item!r} is not a weekday")
    first, last, step = match.groups()
    start, stop = int(first or 0), int(last or (first if first and not step else 7))
    if start and "-sun" in item:
        stop = 7
    if stop < start:
        raise ValueError(f"{item!r} runs backwards: a week starts on Sunday")
    return ",".join(_DAYS[start : stop + 1 : int(step or 1)])
