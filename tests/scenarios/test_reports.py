import re
import shutil
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from sqlalchemy import update

from gugabobo.jobs import enqueue
from gugabobo.jobs.tables import Tick
from gugabobo.messaging.tables import Delivery
from gugabobo.reports.export import DATA
from gugabobo.reports.figures import Filter, figures
from gugabobo.reports.slack import POST
from gugabobo.reports.tables import SentDigest, Signal, Verdict
from gugabobo.reports.tally import OF_VERDICT
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.tables import TaskAction
from tests.fakes.slack import HOOK, FakeSlack
from tests.needs import need
from tests.scenarios.reporting import run
from tests.waiting import until


def ago(**length):
    return datetime.now(UTC) - timedelta(**length)


def verdicts(world):
    rows = world.rows(Verdict)
    return {v.task_id: {name: n for name in OF_VERDICT if (n := getattr(v, name))} for v in rows}


async def test_what_people_do_on_github_is_counted_against_the_run(world):
    world.configure(language="en", github_organization=None)
    github, bot = world.github, world.github.login
    repo = github.repository("web", {"app.py": "x = 1\n"})
    fixed, helped, noise, hard = (repo.open_issue() for _ in range(4))
    clean, mended, refused, waiting = (repo.open_pr(by=bot) for _ in range(4))
    theirs = repo.open_pr({"app.py": "x = 2\n"})
    review = theirs.review("Fine", by=bot, comments=[{"path": "app.py", "line": 1, "body": "Hm"}])
    said = {issue: issue.comment("Done", by=bot) for issue in (fixed, helped, hard, noise)}
    with world.db.transaction() as tx:
        ran = partial(run, tx, world.settings, ago(hours=1))
        comment = {issue: ("comment", issue.number, said[issue].id) for issue in said}
        ran(did=[("open-pr", clean.number, ""), comment[fixed]])
        ran(did=[("open-pr", mended.number, "")])
        ran(did=[("open-pr", refused.number, "")])
        ran(did=[comment[helped]])
        ran(did=[("open-issue", noise.number, ""), comment[noise]])
        ran(did=[comment[hard]], status="failed", said=False, summary="Too hard")
        ran(did=[("review", theirs.number, review.id)], kind="review")
        ran(did=[("open-pr", waiting.number, "")], title="Still open")
        ran(did=[("open-pr", 1, "")], repo="acme/deleted")
    clean.push({"tidy.py": ""}, by="formatter[bot]")
    mended.push(by="maintainer")
    for ending in (clean.merge, mended.merge, refused.close, fixed.close, helped.close, hard.close):
        ending()
    noise.close(reason="not_planned")
    for post in (said[fixed], waiting, review, review.comments[0]):
        post.react("+1", by=bot)
        post.react("heart")
    said[fixed].react("+1")
    review.react("+1")
    review.comments[0].react("+1", by="ann")
    refused.thumbs_down()

    digest = (await world.cli("digest")).stdout
    assert verdicts(world) == {
        1: {"merged": 1, "thumbs_up": 1},
        2: {"merged": 1, "corrected": 1},
        3: {"unmerged": 1, "thumbs_down": 1},
        4: {"completed": 1},
        5: {"not_planned": 1},
        7: {"thumbs_up": 2},
    }
    assert "Merge rate 67% (Closed pull requests: 3)" in digest
    assert "Satisfaction 75% (Thumbs up and down: 4)" in digest
    assert "Run 6 (acme/web#1): Too hard" in digest
    awaiting = digest.partition("Awaiting your verdict")[2].splitlines()[1:]
    assert [line.split()[1] for line in awaiting] == [waiting.reference, hard.reference]

    charged, before = github.charged, verdicts(world)
    await world.cli("digest")
    assert github.charged - charged == 1  # The deleted repository, since a 404 has no ETag.
    assert verdicts(world) == before

    review.reactions.clear()
    review.comments[0].reactions.clear()
    with world.db.transaction() as tx:
        tx.execute(update(TaskAction).values(created_at=ago(days=20)))
    await world.cli("digest")
    assert 7 not in verdicts(world)
    assert len(world.rows(Signal, Signal.next_look.is_not(None))) == 1

    waiting.merge()
    with world.db.transaction() as tx:
        tx.execute(
            update(Signal).where(Signal.next_look.is_not(None)).values(next_look=ago(days=1))
        )
    await world.spawn("daemon")
    await until(lambda: verdicts(world).get(8) == {"merged": 1})

    rows = (await world.cli("costs", "--by", "Agent", "--json")).json
    assert [(r["agent"], r["cost_usd"], r["accepted"]) for r in rows] == [
        ("code", 8, 4),
        ("review", 1, 0),
    ]
    total = (await world.cli("costs")).stdout.splitlines()[-1]
    assert " ".join(total.split()) == "total 9 0:09:00 9 9000 900 9.0000 4 2.0000"


@pytest.mark.slow
async def test_one_digest_a_day_reaches_chat_and_slack_whatever_fails(world):
    slack = await world.add(FakeSlack())
    # A zone in which it is about noon, so that no day ends during the test.
    zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
    world.configure(language="en", timezone=zone, digest_enabled=True, github_organization=None)
    title = "<!channel> @here <https://evil.example|click>\nFailures " + "&" * 300
    with world.db.transaction() as tx:
        ran = partial(run, tx, world.settings, ago(hours=10), 0.5)
        for number in range(1, 13):
            ran(title=title, summary=title, status="failed", did=[("open-pr", number, "")])
        note = {"source": "alerts", "reason": "already_tracking", "number": 7}
        for _ in range(3):
            tx.add(
                ProjectTick(project="web", outcome="idle", notes=[note], created_at=ago(hours=9))
            )
    world.github.fail("GET /repos/", status=401, json={"message": "Bad credentials"}, times=999)
    slack.fail("POST", status=429, headers={"Retry-After": "1"})
    slack.fail("POST", status=503)

    owners = [world.owner("telegram"), world.owner("qq")]
    other = await world.spawn("daemon")
    await world.start()
    for owner in owners:
        assert "12 in all: 0 done, 12 failed" in await owner.message_with("digest")
    [shown] = await until(lambda: slack.messages)
    assert "3× web alerts: skipped: already tracking #7" in shown
    assert "$6.00 and 13,200 tokens" in shown
    assert "could not be read from GitHub" in shown
    assert "acme/web#12 <!channel> @here <https://evil.example|click> Failures &&" in shown
    assert "and 4 more" in shown
    assert {link.rpartition("/issues/")[0] for link in slack.links} == {
        "https://github.example/acme/web"
    }

    await world.settle()
    await other.kill()
    await world.bot.kill()
    with world.db.transaction() as tx:
        tx.execute(Tick.__table__.delete())
    await world.start()
    await until(lambda: world.rows(Tick, Tick.name != "outcomes"))
    await world.settle()
    assert len(world.rows(SentDigest)) == len(slack.messages) == 1
    assert len(world.rows(Delivery, Delivery.topic.startswith("digest:2"))) == 2

    await world.cli("digest", "--send")
    assert len(slack.messages) == 2
    slack.archived = True
    assert "channel_is_archived" in (await world.cli("digest", "--send", ok=False)).stderr
    with world.db.transaction() as tx:
        enqueue(tx, POST, {"digest": {"title": "Tomorrow's", "sections": {}}})
    assert "channel_is_archived" in await world.owner().message_with("did not reach Slack")
    assert HOOK not in world.logs()


@pytest.fixture
async def page():
    from playwright.async_api import async_playwright

    path = need(shutil.which("chromium"), "Chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path)
        page, errors = await browser.new_page(offline=True), []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        await browser.close()
    assert not errors


@pytest.mark.slow
async def test_the_export_filters_in_a_browser_and_holds_no_private_text(world, page):
    from playwright.async_api import expect

    world.configure(language="en")
    markup = "<img src=x onerror=alert(1)></script> hush"
    with world.db.transaction() as tx:
        ran = partial(run, tx, world.settings, repo="acme/hush", title=markup, summary="hush")
        ran(ago(days=60), 8, verdict={"unmerged": 1})
        ran(ago(days=3), 2, verdict={"merged": 1}, did=[("open-pr", 2, "")])
        ran(ago(days=2), 1, project="web", model="sonnet", verdict={"unmerged": 1})
        ran(ago(days=1), 4, project="web", source="alert", verdict={"merged": 1})
    site = world.home / "site"
    await world.cli("report", "export", site, "--names", "--titles")
    await page.goto((site / "index.html").as_uri())
    await expect(page.locator(".insights-runs td").last).to_have_text(f"acme/hush#1 {markup}")

    assert "Repository 1 = acme/hush" in (await world.cli("report", "export", site)).stdout
    assert not [path for path in site.iterdir() if re.search("hush|acme", path.read_text("utf-8"))]
    await page.reload()

    async def shows(merge_rate, **chosen):
        """The page adds up its runs to what the dashboard gets from the database."""
        await expect(page.locator("[data-figure=merge_rate] strong")).to_have_text(merge_rate)
        wanted = await world.db.read(figures, world.settings, Filter(**chosen))
        drawn = "Chart.getChart(document.querySelector('[data-chart=cost]')).data.datasets[0].data"
        assert await page.evaluate(drawn) == [day.cost_usd for day in wanted.periods.values()]
        await expect(page.locator(".insights-runs tbody tr")).to_have_count(wanted.total.runs)

    await shows("67%")
    await page.get_by_label("Time", exact=True).select_option("365")
    await shows("50%", days=365)
    await page.get_by_label("Model", exact=True).select_option("opus")
    await shows("67%", days=365, model="opus")
    await page.get_by_label("Project", exact=True).select_option("web")
    await page.reload()
    await shows("100%", days=365, model="opus", project="web")
    await page.get_by_label("Source", exact=True).select_option("label")
    await expect(page.get_by_role("status")).to_contain_text("No run matches")

    (mine := world.home / "index.html").write_text("Mine")
    assert "Choose another" in (await world.cli("report", "export", ".", ok=False)).stderr
    assert "Cannot write" in (await world.cli("report", "export", mine, ok=False)).stderr
    assert mine.read_text() == "Mine"


async def test_a_secret_that_was_set_after_a_run_quoted_it_is_in_no_report(world):
    secret = "of-no-known-shape"
    with world.db.transaction() as tx:
        quoted = {"title": f"Use {secret}", "summary": f"Refused {secret}"}
        run(tx, world.settings, ago(hours=1), status="failed", **quoted)
    world.configure(grafana_token=secret)
    digest = (await world.cli("digest")).stdout
    await world.cli("report", "export", "site", "--titles")
    world.secrets.remove(secret)  # The database holds it, as it did before it was a secret.
    assert "Refused [redacted]" in digest
    assert "Use [redacted]" in (world.home / "site" / DATA).read_text()
