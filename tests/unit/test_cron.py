from datetime import UTC, datetime

import pytest

from gugabobo.jobs.cron import cron_trigger

SATURDAY = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "day"),
    [
        ("0 9 * * 0", 3),
        ("0 9 * * 7", 3),
        ("0 9 * * 1-5", 4),
        ("0 9 * * WED,fri", 6),
        ("0 9 * * fri-sun", 3),
        ("0 9 20 * 2", 5),
        ("0 9 4 * 5", 4),
    ],
)
def test_a_line_fires_on_the_day_that_cron_would(line, day):
    fires = cron_trigger(line, UTC).get_next_fire_time(None, SATURDAY)
    assert fires == datetime(2027, 1, day, 9, tzinfo=UTC)


@pytest.mark.parametrize("line", ["", "* * * *", "61 * * * *", "0 9 * * 8", "0 9 * * someday"])
def test_a_line_that_cron_rejects_is_rejected(line):
    with pytest.raises(ValueError):
        cron_trigger(line, UTC)


def test_a_range_from_sunday_to_sunday_is_one_day():
    fires = cron_trigger("0 18 * * sun-sun", UTC).get_next_fire_time(None, SATURDAY)
    assert fires == datetime(2027, 1, 3, 18, tzinfo=UTC)


def test_a_range_that_runs_backwards_is_named():
    with pytest.raises(ValueError, match="'sat-mon' runs backwards"):
        cron_trigger("0 9 * * sat-mon", UTC)
