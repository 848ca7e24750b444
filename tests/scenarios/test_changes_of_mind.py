"""What an owner or the policy has said since holds for work that is queued, waiting or retried."""

import asyncio

import pytest

from gugabobo.approvals import Approval
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.people.roles import OPERATOR
from gugabobo.tasks.fix import steering
from gugabobo.tasks.fix.tables import Improvement, IssueRun
from gugabobo.tasks.review import prompts
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.waiting import until
from tests.world.ageing import prune_old_jobs

pytestmark = pytest.mark.slow

FIXED = {"app.py": "PRICE = 2\n"}
GATED = {
    "allowed_operations": ["comment", "push", "open-pr"],
    "limits": {"require_human_approval_for_push": True},
}
RETRY = ("execution", "retry", "improvement", 1)


def push_cards(world):
    return [card.status for card in world.rows(Approval, Approval.kind == "push")]


async def test_a_retry_follows_todays_policy_and_can_be_cancelled_at_its_card(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price")
    shop.does(success=False)
    await shop.run(issue.reference, ok=False)
    shop.agent("engineer", **GATED, instructions="Mind the tax.")
    shop.does(files=FIXED)
    await world.cli(*RETRY)
    await world.start()
    await until(lambda: push_cards(world), seconds=120)
    assert "Mind the tax." in shop.runs[-1].text
    await prune_old_jobs(world)

    await world.cli("execution", "cancel", "improvement", 1)
    await until(lambda: "gugabobo:cancel" in issue.labels)
    assert (push_cards(world), shop.repo.pulls) == (["void"], [])
    await shop.settled(1)
    await world.cli(*RETRY)
    await until(lambda: push_cards(world) == ["void", "pending"], seconds=120)
    issue.comment("/cancel")
    await shop.settled(1)
    await world.cli(*RETRY)


async def test_a_repair_stops_at_a_gate_that_has_been_added_since(shop):
    world = shop.world
    world.configure(merge_poll_seconds=0.2, github_review_enabled=False)
    shop.does(files=FIXED)
    await shop.run(shop.repo.open_issue("Wrong price").reference)
    (pr,) = shop.repo.pulls
    pushed = pr.head_sha
    shop.agent("engineer", **GATED)
    shop.does(files={"app.py": "PRICE = 3\n"})
    pr.check("test", "failure")
    await world.start()
    await until(lambda: push_cards(world), seconds=120)
    assert pr.head_sha == pushed


async def test_a_rejection_calls_a_retry_off(shop):
    world = shop.world
    shop.does(success=False)
    await shop.run(shop.repo.open_issue("Wrong price").reference, ok=False)
    await world.cli(*RETRY)
    await world.cli("improve", "reject", 1)
    await world.start()
    await world.settle()
    assert (world.rows(Improvement)[0].approval_status, len(shop.runs)) == ("rejected", 1)


async def test_a_second_run_adds_its_comment_and_repeats_none(shop):
    issue = shop.repo.open_issue("Wrong price")
    first, second = ({"type": "comment", "body": words} for words in ("First look", "Second look"))
    shop.does(actions=[first])
    await shop.run(issue.reference)
    shop.does(actions=[second, first])
    await shop.world.cli("improve", "ship", 1)
    said = [comment.body for comment in issue.bot_comments]
    assert [sum(each["body"] in body for body in said) for each in (first, second)] == [1, 1]


async def test_a_rejected_improvement_is_not_proposed_and_its_proposal_does_not_merge(world):
    repo = world.github.repository("stats", files=fixing.FILES)
    world.configure(language="en", github_owner="acme", github_repo="stats")
    await world.cli("feedback", "add", "too long")
    await world.cli("improve", "create", 1)
    await world.cli("improve", "approve", 1)
    world.github.fail("POST .*/pulls$", status=403, json={"message": "Not accessible"})
    await world.cli("improve", "pr", 1, ok=False)
    await world.cli(*RETRY)
    await world.cli("improve", "reject", 1)
    await world.start(github_review_enabled=False)
    await world.settle()
    assert not repo.pulls
    await world.cli(*RETRY, ok=False)

    await world.cli("improve", "approve", 1)
    await world.cli("improve", "pr", 1)
    (proposal,) = repo.pulls
    await world.cli("pr", "approve-merge", 1, "--sha", proposal.head_sha)
    await world.cli("improve", "reject", 1)
    proposal.check("test")
    await until(lambda: not proposal.is_open)
    assert not proposal.merged


async def test_a_fix_does_not_run_once_its_repository_is_off_the_list(world):
    fixing.prepare(world, "no-such-image").open_issue(fixing.TITLE, fixing.BODY)
    await world.cli("issue", "scan")
    world.configure(language="en", github_issue_auto_fix_repositories="")
    assert "now off for acme/stats" in (await world.cli("improve", "ship", 1, ok=False)).stderr


async def test_a_review_that_followed_the_head_can_still_be_stopped(desk):
    world, pull = desk.world, desk.repo.open_pr(FIXED)
    Script(world)

    async def for_ever(_call):
        await asyncio.Event().wait()

    world.models.on(prompts.READ, for_ever)
    pushes = [{"b.py": "x = 1\n"}]
    world.github.before("POST .*/comments", lambda: pushes and pull.push(pushes.pop()))
    pull.request_review()
    await world.spawn("daemon")
    await until(lambda: world.models.calls)
    pull.comment("/cancel")
    assert [task.outcome for task in await desk.settled(1)] == ["superseded", "cancelled"]
    assert not pull.reviews


async def test_a_push_that_is_approved_in_a_pause_waits_and_does_not_fail(shop):
    world = shop.world
    shop.agent("engineer", **GATED)
    shop.does(files=FIXED)
    await shop.run(shop.repo.open_issue("Wrong price").reference)
    await world.cli("pause")
    await world.start()
    await world.cli("improve", "approve", 1)
    await until(lambda: world.rows(JobRow, JobRow.error == "maintenance is paused"))


def also_fixes_by_itself(world):
    world.configure(github_organization="acme", github_issue_auto_fix_repositories="acme/web")
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 1, "rationale": "Small."})


async def test_a_label_takes_an_issue_from_its_card_and_no_second_agent_joins(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price", by="stranger")
    also_fixes_by_itself(world)
    await world.cli("issue", "scan")
    shop.does(hold=True)
    issue.label("gugabobo:queued")
    await world.start(github_issue_enabled=False)
    await until(lambda: shop.runs, seconds=120)
    assert [card.status for card in world.rows(Approval)] == ["void"]

    await world.cli("improve", "approve", 1)
    assert "already under way" in (await world.cli("improve", "ship", 1, ok=False)).stderr


async def test_a_question_to_an_agent_leaves_a_fix_to_the_owners(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price", by="stranger")
    also_fixes_by_itself(world)
    shop.agent("engineer", allowed_operations=["comment"])
    world.models.codes(files=FIXED, says=fixing.REPORT)
    await world.cli("issue", "scan")
    shop.does(hold=True)
    issue.comment("/gugabobo run\nWhat could cause this?")
    await world.start(github_issue_enabled=False, github_review_enabled=False)
    await until(lambda: shop.runs, seconds=120)
    await world.owner().says("/approve 1")
    await until(lambda: shop.repo.pulls, seconds=120)


async def test_new_text_leaves_a_card_be_while_a_question_waits_its_turn(desk):
    world, issue = desk.world, desk.repo.open_issue("Wrong price", by="stranger")
    also_fixes_by_itself(world)
    desk.agent("engineer", allowed_operations=["comment"])
    await world.cli("issue", "scan")
    await world.start("api", "--queues", "control,chat")
    for words in (f"fix {issue.reference}", "/approve 2"):
        await world.owner().says(words)
    await until(lambda: len(desk.tasks) == 3)
    issue.comment("What could cause this?")
    assert len((await world.cli("issue", "scan", "--json")).json) == 1
    assert [card.status for card in world.rows(Approval)] == ["pending", "used"]


async def test_a_cancelled_hand_over_does_not_become_a_fix_that_nobody_asked_for(desk):
    world, issue = desk.world, desk.repo.open_issue("Wrong price", labels=["gugabobo:queued"])
    also_fixes_by_itself(world)
    world.github.before("GET .*/issues/1$", lambda: issue.comment("/gugabobo cancel"))
    await world.start(github_issue_enabled=False)
    await desk.settled(1)
    await world.cli("issue", "scan")
    assert [run.status for run in world.rows(IssueRun)] == ["awaiting_owner"]


async def test_a_retry_of_what_began_at_the_terminal_waits_for_budget(shop):
    shop.does(success=False)
    await shop.run(shop.repo.open_issue("Wrong price").reference, ok=False)
    await shop.world.cli(*RETRY)
    await shop.world.start(daily_budget_usd=1e-6)
    await shop.world.owner().message_with("budget")
    assert shop.tasks[0].status == "queued"


async def test_an_issue_that_is_labelled_while_it_waits_for_its_verdict_is_the_policys(desk):
    world, issue = desk.world, desk.repo.open_issue("Wrong price")
    desk.project({"type": "gh-label", "labels": ["ai-analysis"]})
    also_fixes_by_itself(world)
    world.github.before("GET .*/issues/1$", lambda: issue.label("ai-analysis"))
    await world.cli("issue", "scan")
    assert ([run.status for run in world.rows(IssueRun)], world.rows(Improvement)) == (
        ["worthwhile"],
        [],
    )


@pytest.mark.parametrize("labels", [[], ["gugabobo:queued"]], ids=["asked", "labelled"])
async def test_an_owner_hears_that_the_issue_they_confirmed_has_closed(desk, labels):
    owner, issue = desk.world.owner(), desk.repo.open_issue("Wrong", by="stranger", labels=labels)
    await desk.world.start()
    await (owner.next_message() if labels else owner.asks(f"fix {issue.reference}"))
    issue.close()
    await owner.says("/approve 1")
    await owner.message_with("closed")


async def test_a_proposal_that_is_rejected_while_it_is_opened_is_closed(world):
    repo = world.github.repository("stats", files=fixing.FILES)
    world.configure(github_owner="acme", github_repo="stats", github_review_enabled=False)
    for words in (
        ("feedback", "add", "too long"),
        ("improve", "create", 1),
        ("improve", "approve", 1),
    ):
        await world.cli(*words)

    def reject():
        with world.db.transaction() as tx:
            steering.answer(tx, world.settings, OPERATOR, 1, approve=False)

    world.github.before("POST .*/git/refs", reject)
    await (await world.spawn("improve", "pr", 1)).ended()
    assert not (repo.pulls[0].is_open or world.rows(Approval))


async def test_a_restore_does_not_revive_an_approval(world, repo):
    pr, queued = repo.open_pr({"a": "1"}), repo.open_pr({"b": "1"})
    repo.merge_queue = True
    queued.check("test")
    for each in (queued, pr):
        await world.cli("pr", "approve-merge", each.reference, "--sha", each.head_sha)
    backup = (await world.cli("db", "backup")).stdout.strip()
    await world.cli("pr", "reject-merge", pr.reference)
    pr.check("test")
    world.db.close()
    await world.cli("db", "restore", backup, "--yes")
    await world.cli("pr", "sync-all")
    assert queued.queued and not pr.queued
    assert [card.status for card in world.rows(Approval)] == ["approved", "void", "pending"]


async def test_a_pull_request_that_is_rejected_while_its_log_is_read_gets_no_repair(shop):
    world, rejected = shop.world, []
    shop.does(files=FIXED)
    await world.start(merge_poll_seconds=0.2, github_review_enabled=False)
    await shop.run(shop.repo.open_issue("Wrong price").reference)
    card = await world.owner().message_with("Commit: ")
    reading = world.github.fail("GET .*/actions/jobs/.*/logs", held_until=lambda: rejected)
    world.github.fail(r"PATCH .*/pulls/\d+", status=502, times=1000)
    shop.repo.pulls[0].check("test", "failure", log="E999 bad indent")
    await until(lambda: reading.times == 0)
    rejected.append(await world.owner().asks("/reject", quote=card))
    looking = (JobRow.kind == "repairs.look") & JobRow.status.in_(UNFINISHED)
    await until(lambda: not world.rows(JobRow, looking))
    assert len(shop.tasks) == 1
