"""A task that an owner tries again waits its turn and takes the claim, like a new one."""

import pytest

from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.review import prompts
from tests.fakes.models import Reply
from tests.scenarios.reviewing import Script
from tests.waiting import until

pytestmark = pytest.mark.slow

QUEUED, RUNNING, DONE, FAILED, CANCEL = (
    f"gugabobo:{state}" for state in ("queued", "running", "done", "failed", "cancel")
)
FIXED = {"app.py": "PRICE = 2\n"}
RETRY = ("execution", "retry", "improvement", 1)


@pytest.mark.parametrize("again", [RETRY, ("improve", "ship", 1)], ids=["retry", "ship"])
async def test_a_retry_leaves_an_item_to_the_install_that_holds_it(shop, again):
    world, issue = shop.world, shop.repo.open_issue("Wrong price")
    shop.does(success=False)
    await shop.run(issue.reference, ok=False)
    issue.label(RUNNING, by="another-install")
    shop.does(files=FIXED)

    await world.start()
    await (await world.spawn(*again)).ended()
    await until(lambda: shop.tasks[0].outcome in ("claimed_elsewhere", "pr_open"))
    assert (len(shop.runs), shop.repo.pulls, issue.labels) == (1, [], [FAILED, RUNNING])
    await world.owner().message_with("Another install claimed it first")

    issue.unlabel(RUNNING, by="another-install")
    await world.cli(*RETRY)
    await until(lambda: issue.labels == [DONE], seconds=120)
    assert len(shop.repo.pulls) == 1


async def test_a_retry_shows_its_claim_and_heeds_only_a_new_signal_to_stop(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price", labels=[QUEUED])
    shop.does(hold=True)
    await world.start()
    await until(lambda: shop.runs)
    issue.comment("/cancel")
    await until(lambda: issue.labels == [CANCEL])

    await world.cli(*RETRY)
    await until(lambda: len(shop.runs) == 2)
    assert issue.labels == [RUNNING]
    await until(lambda: "**Running**" in issue.bot_comments[2].body)
    stale = (await world.cli("execution", "list", "--status", "cancelled", "--json")).json[0]
    assert "run again since" in (await world.cli(*RETRY[:2], "job", stale["id"], ok=False)).stderr
    assert (await world.http.get(f"/executions/{stale['id']}")).json()["actions"] == []

    issue.comment("/cancel")
    await shop.settled(1)
    assert (issue.labels, len(issue.bot_comments)) == ([CANCEL], 4)


async def test_a_requested_review_that_is_retried_is_claimed_again(desk):
    world, pull, _ = desk.world, desk.repo.open_pr(FIXED), Script(desk.world)
    refusals, labels = [Reply(status=400)], []
    world.models.on(lambda call: refusals and prompts.READ in call.system, lambda _: refusals.pop())
    world.github.before("POST .*/reviews", lambda: labels.extend(pull.labels))
    pull.request_review()
    daemon = await world.spawn("daemon")
    assert (await desk.settled(1))[0].status == "failed"

    await daemon.stop()
    desk.agent("engineer", allowed_operations=["comment"], instructions="Mind the tax.")
    await world.cli("execution", "retry", "review", 1)
    await world.spawn("daemon")
    await until(lambda: pull.reviews)
    assert any("Mind the tax." in call.text for call in world.models.calls)
    assert labels == [RUNNING]
    await until(lambda: world.rows(Assignment)[0].stage == Stage.SETTLED)
    assert (pull.labels, len(desk.tasks)) == ([], 1) and "has finished" in pull.comments[-1].body


async def test_an_alert_is_retried_on_its_issue_even_if_its_ending_never_reached_github(shop):
    world, grafana = shop.world, await shop.grafana()
    shop.project({"type": "grafana-alerts"})
    grafana.fire("down", "Checkout is down")
    shop.does(success=False)
    refusal = {"status": 403, "json": {"message": "Not accessible"}}
    outage = world.github.fail("PATCH .*/issues/comments/", times=99, **refusal)
    await shop.run("web", ok=False)
    (issue,) = shop.repo.issues
    (unended,) = issue.bot_comments
    assert ".running -->" in unended.body

    outage.times = 0
    shop.does()
    await world.cli(*RETRY)
    await world.spawn("daemon")
    await until(lambda: DONE in issue.labels and len(issue.bot_comments) == 2, seconds=120)
    assert shop.repo.issues == [issue] and unended not in issue.comments


async def test_retrying_a_claim_that_failed_does_the_work(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price")
    world.github.fail("POST .*/comments", status=403, json={"message": "Not accessible"})
    await shop.run(issue.reference, ok=False)
    (failed,) = (await world.cli("execution", "list", "--status", "failed", "--json")).json

    await world.start()
    await world.cli("execution", "retry", "job", failed["id"])
    await until(lambda: issue.labels == [DONE], seconds=120)
    assert len(shop.runs) == 1


async def test_a_retry_can_be_called_off_before_it_has_its_claim(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price")
    shop.does(success=False)
    await shop.run(issue.reference, ok=False)
    cancel = ("execution", "cancel", *RETRY[2:])
    await world.cli("pause")

    await world.cli(*RETRY)
    await world.cli(*cancel)
    await world.start()
    await world.settle()
    assert shop.tasks[0].status == "failed"

    await world.cli(*RETRY)
    await until(lambda: shop.tasks[0].status == "queued")
    assert "cancel" in (await world.cli("execution", "list", "--json")).json[0]["actions"]
    await world.cli(*cancel)
    await world.cli("resume")
    await shop.settled(1)
    assert (shop.tasks[0].status, len(shop.runs)) == ("cancelled", 1)
    assert "already ended" in (await world.cli(*cancel, ok=False)).stderr


async def test_an_alert_whose_issue_was_refused_gets_it_on_a_retry(shop):
    world, grafana = shop.world, await shop.grafana()
    shop.project({"type": "grafana-alerts"})
    grafana.fire("down", "Checkout is down")
    world.github.fail("POST .*/issues$", status=403, json={"message": "Not accessible"})
    await shop.run("web", ok=False)
    (failed,) = (await world.cli("execution", "list", "--status", "failed", "--json")).json

    await world.cli("execution", "retry", "job", failed["id"])
    await world.spawn("daemon")
    await until(lambda: shop.runs, seconds=120)
    assert [RUNNING in issue.labels for issue in shop.repo.issues] == [True]
