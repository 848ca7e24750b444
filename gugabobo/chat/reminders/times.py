"""When a reminder is due, and how that is put to a person."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from gugabobo.errors import Refusal
from gugabobo.locales import Catalog

FURTHEST = timedelta(days=3660)
CHECKED_REPEATS = 60
"""More than a day's worth at the default pace, so every gap in a cron line is met."""


def next_after(cron: str, zone: ZoneInfo, moment: datetime) -> datetime:
    from gugabobo.jobs.cron import cron_trigger

    # Going by the wall clock, the hour that is repeated when summer time ends comes only once.
    wall = moment.astimezone(zone).replace(tzinfo=UTC)
    try:
        trigger = cron_trigger(cron, UTC)
        while wall := trigger.get_next_fire_time(None, wall + timedelta(seconds=1)):
            due: datetime = wall.replace(tzinfo=zone).astimezone(UTC)
            if due > moment:
                return due
    except ValueError as error:
        raise Refusal("reminders.bad_cron", cause=error) from None
    raise Refusal("reminders.bad_cron", cause="no such date")


def first_due(
    now: datetime,
    zone: ZoneInfo,
    *,
    in_minutes: float = 0,
    at: str = "",
    cron: str = "",
) -> datetime:
    due = now
    if [bool(in_minutes), bool(at), bool(cron)].count(True) != 1:
        raise Refusal("reminders.one_time")
    if cron:
        return next_after(cron, zone, now)
    if at:
        try:
            due = datetime.fromisoformat(at)
        except ValueError:
            raise Refusal("reminders.bad_time") from None
        due = due.replace(tzinfo=due.tzinfo or zone)
    elif 0 < in_minutes < FURTHEST / timedelta(minutes=1):
        due = now + timedelta(minutes=in_minutes)
    if not now < due < now + FURTHEST:
        raise Refusal("reminders.out_of_range", now=clock(now, zone))
    return due.astimezone(UTC)


def check_pace(cron: str, now: datetime, least_minutes: int) -> None:
    due = next_after(cron, steady := ZoneInfo("UTC"), now)
    for _ in range(CHECKED_REPEATS):
        earlier, due = due, next_after(cron, steady, due)
        if due - earlier < timedelta(minutes=least_minutes):
            raise Refusal("reminders.too_often", minutes=least_minutes)


def clock(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def repetition(text: Catalog, cron: str | None) -> str:
    if not cron:
        return text("reminders.once")
    minute, hour, *days = cron.split()
    if minute.isdecimal() and hour.isdecimal():
        match days:
            case ["*", "*", "*"]:
                return text("reminders.daily")
            case ["*", "*", "1-5"]:
                return text("reminders.weekdays")
            case ["*", "*", weekday] if weekday.isalnum():
                return text("reminders.weekly")
            case [day, "*", "*"] if day.isdecimal():
                return text("reminders.monthly")
            case [day, month, "*"] if day.isdecimal() and month.isalnum():
                return text("reminders.yearly")
    return text("reminders.by_cron", cron=cron)
