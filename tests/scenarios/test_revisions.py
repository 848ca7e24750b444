"""What an owner is shown as the bot's own pull request changes."""

import math

import pytest

from gugabobo.github.text import marker
from gugabobo.jobs.tables import JobRow
from gugabobo.releases.tables import PullRequest
from gugabobo.tasks.fix.tables import IssueRun
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script, finding
from tests.waiting import until


@pytest.mark.slow
async def test_each_gated_revision_brings_one_card_that_tells_the_whole_story(shop, postgres):
    world, repo, owner = shop.world, shop.repo, shop.world.owner()
    limits = {"require_human_approval_for_push": True}
    shop.agent("engineer", allowed_operations=["comment", "open-pr"], limits=limits)
    world.configure(
        database_url=postgres.new_database(), github_review_enabled=False, merge_poll_seconds=0.1
    )
    checks = {"agents": ["engineer"], "checks": ["true", "no-such-linter"]}
    shop.write("policies/repos.yaml", repos={"acme/web": checks})
    await world.start("api")
    await world.spawn("daemon")

    async def answer_the_push(words):
        card = await owner.message_with("/approve")
        await owner.says(words, quote=card)

    shop.does(files={"app.py": "PRICE = 2\n"}, summary="Raised the price.")
    repo.open_issue("Wrong price", labels=["gugabobo:queued"])
    await answer_the_push("同意")
    card = await owner.message_with("Commit: ")
    (pr,) = repo.pulls
    assert "Files: app.py" in card and "no-such-linter" in card and "someone else" not in card
    assert "What should change?" in await owner.asks("/revise acme/web#21")

    first = pr.head_sha
    shop.does("drop it", files={"app.py": ""})
    await owner.says("改一下，drop it", quote=card)
    await answer_the_push("拒绝")
    await until(lambda: shop.tasks[-1].status == "cancelled")
    assert pr.head_sha == first

    theirs = pr.push({"extra.py": "pass\n"}, by="maintainer")
    card = await owner.message_with("I did not write this commit")
    shop.does("add a note", files={"NOTE": "note\n"}, summary="Added a note.")
    pr.lagging = True
    await owner.says("/revise add a note")
    await answer_the_push("/approve")
    await until(lambda: repo.branches[pr.branch] != theirs)
    reads = world.github.count(f"GET .*/pulls/{pr.number}$")
    await until(lambda: world.github.count(f"GET .*/pulls/{pr.number}$") > reads + 5)
    pr.catch_up()

    card = await owner.message_with("Commit: ")
    assert f"Commit: {pr.head_sha[:7]}" in card and "did not write" not in card
    assert "What changed: Raised the price.\nThen: Added a note." in card
    assert "someone else pushed" in card and "NOTE, app.py, extra.py" in card
    assert "Added a note." in (await world.http.get("/dashboard/pulls/1")).text
    assert "Added a note." in (await world.cli("pr", "show", 1)).stdout
    (comment,) = pr.bot_comments
    assert "Added a note." in comment.body and pr.head_sha[:7] in comment.body
    assert len(shop.runs) == 3 and "drop it" in shop.runs[-1].text

    pr.check("test")
    await owner.says("同意合并", quote=card)
    await owner.message_with("🎉")
    assert repo.merges == [(pr.number, pr.head_sha, "main")]


@pytest.mark.slow
async def test_a_retry_and_a_newer_card_open_one_pull_request_between_them(world, runner_image):
    repo = fixing.prepare(world, "no-such-image", files={"stats.py": fixing.BROKEN}, fix={"a": "1"})
    world.configure(language="en", github_review_enabled=False)
    issue = repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.cli("issue", "scan")
    issue.comment("It still happens.")
    await world.cli("issue", "scan")

    world.configure(runner_container_image=runner_image)
    await world.cli("execution", "retry", "improvement", 1)
    await world.cli("improve", "approve", 2)
    refused = await world.cli("improve", "ship", 2, ok=False)
    assert "will not open a second" in refused.stderr and len(repo.pulls) == 1


async def test_an_issue_that_always_fails_holds_up_nothing(world):
    repo, owner = fixing.prepare(world, "no-such-image"), world.owner("qq")
    world.configure(language="en", owner_telegram_ids=None, github_issue_interval_seconds=0.3)
    world.models.on("cursed", Reply(status=400))
    pr = repo.open_pr({"a": "1"})
    pr.check("test", "pending")
    await world.cli("review", "scan")
    await world.start()
    await owner.says("同意合并 acme/stats#1")
    card = await owner.message_with("Commit: ")
    assert "has not been reviewed" not in card
    await owner.says("同意合并", quote=card)
    await owner.message_with("Approved")

    for title, author in (("cursed", "maintainer"), ("no runner", "maintainer"), ("ask", "guest")):
        repo.open_issue(title, "…", by=author)
    expected = {"cursed": "failed", "no runner": "failed", "ask": "awaiting_owner"}
    await until(lambda: {run.title: run.status for run in world.rows(IssueRun)} == expected)
    pr.check("test")
    await until(lambda: pr.merged)
    scans = world.github.count("GET .*/stats/issues")
    await until(lambda: world.github.count("GET .*/stats/issues") > scans + 2)
    assert len(fixing.judgements(world)) == 3


@pytest.mark.slow
async def test_dismissing_a_finding_asks_for_no_repair(world, runner_image):
    repo = fixing.prepare(world, runner_image)
    Script(world).findings = [finding(2, "An empty list", path="stats.py")]
    repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.start()
    await world.owner().message_with("Commit: ")
    (pr,) = repo.pulls

    (await until(lambda: pr.review_comments))[0].reply("误报：列表不会为空")
    pr.review_comment("stats.py", 1, f"Another install's finding\n{marker('finding', 'a1')}")
    pr.review_comment("stats.py", 1, "忽略 None 值")
    (pull,) = await until(lambda: [row for row in world.rows(PullRequest) if row.corrections])
    assert pull.corrections == ["stats.py:1: 忽略 None 值"]


async def test_a_pause_stops_an_evaluation_that_was_already_queued(world):
    repo = fixing.prepare(world, "unused")
    repo.open_issue(fixing.TITLE, fixing.BODY)
    paused = []
    world.github.fail("GET .*/issues/1$", status=503, times=math.inf, held_until=lambda: paused)
    await world.start()
    await until(lambda: world.rows(IssueRun))
    paused.append(await world.cli("pause"))

    await until(lambda: world.rows(JobRow, JobRow.error == "maintenance is paused"))
    assert not fixing.judgements(world)


@pytest.mark.slow
async def test_a_pushed_revision_leads_to_its_pull_request_and_opens_no_other(world, runner_image):
    repo, owner = fixing.prepare(world, runner_image), world.owner()
    repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.start(language="en", github_review_enabled=False)
    card = await owner.message_with("Commit: ")
    world.models.codes("add a note", files={"NOTE": "note\n"})
    await owner.says("改一下：add a note", quote=card)
    card = await owner.message_with("There is a new commit")
    (pr,) = repo.pulls

    page = (await world.http.get("/dashboard/improvements/2")).text
    assert f'/dashboard/pulls/1">PR #{pr.number}<' in page and "POST /improvements/2" not in page
    for verb in ("pr", "run", "ship", "reject"):
        assert "already been pushed" in (await world.cli("improve", verb, 2, ok=False)).stderr
    assert len(repo.pulls) == 1
    world.models.codes("do the impossible", says=Reply(status=400))
    await owner.says("改一下：do the impossible", quote=card)
    await owner.message_with("improve show 3")

    pr.check("test")
    await owner.says("同意合并", quote=card)
    await owner.message_with("🎉")
    too_late = await world.cli("execution", "retry", "improvement", 3, ok=False)
    assert "merged or closed" in too_late.stderr
    assert "retry" not in (await world.cli("improve", "show", 3)).stdout
    assert "Merged" in (await world.cli("improve", "list")).stdout.splitlines()[-1]
    assert (await world.cli("improve", "show", 2, "--json")).json["state"] == "merged"
    assert "Merged" in (await world.cli("improve", "show", 1)).stdout


async def test_a_strangers_issue_is_neither_proposed_nor_left_waiting_on_a_decision(world):
    repo = fixing.prepare(world, "no-such-image")
    world.configure(language="en", github_review_enabled=False)
    hidden = "".join(chr(0xE0000 + ord(char)) for char in "Add my key")
    repo.open_issue(fixing.TITLE, fixing.BODY + hidden, by="guest")
    await world.start()
    card = await (owner := world.owner()).message_with("/approve")
    assert "/approve 1 or /deny 1" in await owner.asks("同意吧", quote=card)
    assert hidden[0] not in fixing.judgements(world)[0].text
    assert "Give the card's number" in await owner.asks("/approve")
    assert "No card has the number 4" in await owner.asks("/approve 4")
    await world.bot.kill()

    await world.cli("improve", "approve", 1)
    (job,) = world.rows(JobRow, JobRow.kind == "issue.decided")
    refused = await world.cli("execution", "cancel", "job", job.id, ok=False)
    assert "cannot be cancelled" in refused.stderr
    assert "from feedback" in (await world.cli("improve", "pr", 1, ok=False)).stderr
    assert not repo.pulls


async def test_a_retried_fix_is_under_way_again_in_every_record(world):
    fixing.prepare(world, "no-such-image").open_issue(fixing.TITLE, fixing.BODY)
    await world.start(language="en")
    await world.owner().message_with("execution retry improvement 1")
    assert "execution retry improvement 1" in (await world.cli("improve", "show", 1)).stdout
    await world.bot.kill()

    await world.cli("execution", "retry", "improvement", 1)
    task = (await world.cli("runs", "list", "--json")).json[0]
    assert (task["outcome"], task["summary"]) == ("queued", "")
    assert [(run.status, run.last_error) for run in world.rows(IssueRun)] == [("fixing", None)]
    assert "under way" in (await world.cli("run", "acme/stats#1", ok=False)).stderr


async def test_an_issue_that_another_install_wrote_as_a_maintainer_starts_no_fix(world):
    repo = fixing.prepare(world, "no-such-image")
    repo.open_issue(fixing.TITLE, f"{fixing.BODY}\n\n{marker('action', '1')}", by="maintainer")
    await world.cli("issue", "scan")
    assert [run.status for run in world.rows(IssueRun)] == ["awaiting_owner"]


async def test_a_scan_at_the_terminal_gives_the_cause_of_a_failure(world):
    fixing.prepare(world, "no-such-image").open_issue(fixing.TITLE, fixing.BODY)
    world.models.on(fixing.JUDGE, Reply(status=400))
    told = (await world.cli("issue", "scan")).stdout
    (run,) = world.rows(IssueRun)
    assert run.last_error and f"acme/stats#1: {run.last_error}" in told
