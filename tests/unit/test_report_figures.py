"""The figures of a week, worked out by hand, around midnight in Shanghai (16:00 UTC)."""

from datetime import date, datetime
from functools import partial

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gugabobo.config.environment import parse
from gugabobo.errors import Refusal
from gugabobo.reports import daily, metrics
from gugabobo.reports.costs import By, costs
from gugabobo.reports.figures import Filter, figures
from gugabobo.reports.tables import SentDigest
from tests.scenarios.reporting import call, run

SHANGHAI, UTC, NEW_YORK = (
    parse({"GUGABOBO_TIMEZONE": name}) for name in ("Asia/Shanghai", "UTC", "America/New_York")
)
SUNDAY, MONDAY = date(2026, 3, 8), date(2026, 3, 9)


def at(moment):
    return datetime.fromisoformat(f"2026-03-{moment}Z")


@pytest.fixture
def tx(db):
    with db.transaction() as tx:
        tx.now = at("09T12:00")
        yield tx


@pytest.fixture
def week(tx):
    ran = partial(run, tx, SHANGHAI, agent="engineer", project="web")
    # Sunday in Shanghai, up to its last second.
    ran(at("08T02:00"), 2, verdict={"merged": 1, "corrected": 1, "thumbs_up": 2})
    ran(at("08T15:59:59"), 1, verdict={"unmerged": 1, "thumbs_down": 1})
    # Monday there, and still Sunday in UTC.
    ran(at("08T16:00"), 4, model="sonnet", verdict={"merged": 1})
    ran(at("08T20:00"), 0.5, project="api", source="alert", verdict={"completed": 1})
    # Monday in both. The first crashed before it could report.
    ran(at("09T01:00"), 1.5, project="api", status="failed", said=None)
    ran(at("09T02:00"), 0, status="cancelled", said=None)
    ran(at("09T03:00"), 0.25, kind="review", agent="", source="scan", verdict={"thumbs_up": 1})
    call(tx, SHANGHAI, at("08T16:30"), 0.125, "flash")


def ratios(found):
    return {name: (ratio.value, ratio.sample) for name, ratio in found.ratios.items()}


def test_a_proposal_is_no_run_of_an_agent(tx):
    run(tx, SHANGHAI, at("09T01:00"))
    run(tx, SHANGHAI, at("09T02:00"), model="", said=None)
    assert ratios(figures(tx, SHANGHAI, Filter(days=7)))["self_reported"] == (1, 1)


def test_the_worked_example(tx, week):
    found = figures(tx, SHANGHAI, Filter(days=7))
    assert ratios(found) == {
        "merge_rate": (2 / 3, 3),
        "satisfaction": (3 / 4, 4),
        "self_reported": (4 / 5, 5),
        "override_rate": (1 / 2, 2),
        "cost_per_accepted": (9 / 3, 3),
    }
    assert [day.runs for day in found.periods.values()] == [0, 0, 0, 0, 0, 2, 5]
    assert (found.periods[SUNDAY].cost_usd, found.periods[MONDAY].cost_usd) == (3, 6.25)
    assert (found.total.input_tokens, found.spend_usd) == (7000, 9.375)
    assert {name: t.cost_usd for name, t in found.projects.items()} == {"web": 7.25, "api": 2}
    assert found.choices["source"] == ["alert", "label", "scan"]
    in_utc = figures(tx, UTC, Filter(days=2)).periods
    assert (in_utc[SUNDAY].cost_usd, in_utc[MONDAY].cost_usd) == (7.5, 1.75)

    today = figures(tx, SHANGHAI, Filter(days=1, project="web", model="sonnet", source="label"))
    assert today.total.runs == 1
    assert ratios(today)["merge_rate"] == (1, 1)
    assert ratios(today)["satisfaction"] == (None, 0)
    assert figures(tx, SHANGHAI, Filter(days=0)).total == found.total
    year = figures(tx, SHANGHAI, Filter(days=365))
    assert (year.step, year.periods[date(2026, 3, 2)].runs) == ("week", 2)

    def by(*names):
        rows = costs(tx, SHANGHAI, [By(name) for name in names])
        return {" ".join(c.group.values()): (c.cost_usd, c.runs, c.seconds) for c in rows}

    assert by("day") == {"2026-03-08": (3, 2, 120), "2026-03-09": (6.375, 5, 300)}
    assert by("week") == {"2026-03-02": (3, 2, 120), "2026-03-09": (6.375, 5, 300)}
    assert by("project") == {"": (0.125, 0, 0), "api": (2, 2, 120), "web": (7.25, 5, 300)}
    assert by("agent", "model") == {
        "chat flash": (0.125, 0, 0),
        "engineer opus": (5, 5, 300),
        "engineer sonnet": (4, 1, 60),
        "review opus": (0.25, 1, 60),
    }
    each = {c.group[By.MODEL]: c.cost_per_accepted for c in costs(tx, SHANGHAI, [By.MODEL])}
    assert each == {"flash": None, "opus": 2.5, "sonnet": 4}

    families = text_string_to_metric_families(metrics.exposition(tx, SHANGHAI).decode())
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["gugabobo_runs", "done"] == 5
    assert values["gugabobo_outcomes", "merged"] == 2
    assert values["gugabobo_spend_today_usd",] == 6.375
    assert values["gugabobo_spend_usd_total",] == 9.375


def test_the_day_that_the_clocks_go_forward_has_23_hours(tx):
    for moment in ("08T04:59", "08T05:00", "09T03:59", "09T04:00"):
        run(tx, NEW_YORK, at(moment))
    assert [day.runs for day in figures(tx, NEW_YORK, Filter(days=3)).periods.values()] == [1, 2, 1]


def test_a_digest_is_due_once_from_its_hour_and_covers_the_days_that_were_missed(tx):
    assert daily.due(tx, SHANGHAI) is None
    assert figures(tx, SHANGHAI, Filter(days=0)).total.runs == 0
    run(tx, SHANGHAI, at("07T05:00"))
    tx.insert(SentDigest(day="2026-03-06", until=at("06T01:00")))
    tx.now = at("09T00:59")
    assert daily.due(tx, SHANGHAI) is None
    tx.now = at("09T15:00")
    window = daily.due(tx, SHANGHAI)
    assert (window.start, window.end) == (at("06T01:00"), at("09T01:00"))
    tx.insert(SentDigest(day="2026-03-09", until=at("06T01:00")))
    assert daily.due(tx, SHANGHAI) is None


def test_settings_are_read_as_people_type_them():
    assert str(parse({"GUGABOBO_DIGEST_TIME": "８：３０"}).digest_time) == "08:30:00"
    for name, value in (("DIGEST_TIME", "25:00"), ("SLACK_WEBHOOK_URL", "hooks.example/secret")):
        with pytest.raises(Refusal, match=name) as refusal:
            parse({f"GUGABOBO_{name}": value})
        assert "secret" not in str(refusal.value)
