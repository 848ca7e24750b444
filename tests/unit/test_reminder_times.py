from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from gugabobo.chat.reminders import times, zones
from gugabobo.errors import Refusal

NEW_YORK = ZoneInfo("America/New_York")
NOW = datetime(2026, 3, 6, 20, tzinfo=UTC)


def firings(cron, start, count):
    return [
        times.clock(start := times.next_after(cron, NEW_YORK, start), NEW_YORK)
        for _ in range(count)
    ]


def test_a_daily_reminder_comes_once_a_day_across_summer_time():
    assert firings("0 9 * * *", NOW, 2) == ["2026-03-07 09:00", "2026-03-08 09:00"]
    assert firings("30 2 * * *", NOW, 3)[1:] == ["2026-03-08 03:30", "2026-03-09 02:30"]
    autumn = datetime(2026, 11, 1, tzinfo=UTC)
    assert firings("30 1 * * *", autumn, 2) == ["2026-11-01 01:30", "2026-11-02 01:30"]


def test_a_time_with_no_offset_is_the_persons_own():
    at = "2026-03-07T09:00"
    assert times.first_due(NOW, NEW_YORK, at=at) == datetime(2026, 3, 7, 14, tzinfo=UTC)
    assert zones.named(" america/new york") == NEW_YORK


@pytest.mark.parametrize(
    "when",
    [
        {},
        {"in_minutes": 5, "cron": "0 9 * * *"},
        {"in_minutes": -1},
        {"in_minutes": 1e300},
        {"at": "2026-01-01T00:00Z"},
        {"at": "tomorrow"},
        {"at": "9999-12-31T23:00"},
        {"cron": "every day"},
        {"cron": "0 9 30 2 *"},
    ],
)
def test_a_time_that_cannot_come_is_refused(when):
    with pytest.raises(Refusal):
        times.first_due(NOW, NEW_YORK, **when)


def test_the_shortest_gap_decides_whether_it_is_too_often():
    times.check_pace("*/30 * * * *", NOW, 30)
    for cron in ("* * * * *", "0,5 9 1 * *", "0,45 * * * *"):
        with pytest.raises(Refusal, match="30 minutes"):
            times.check_pace(cron, NOW, 30)
