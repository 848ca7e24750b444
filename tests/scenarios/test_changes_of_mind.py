"""What an owner or the policy has said since holds for work that is queued, waiting or retried."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import update

from gugabobo.approvals import Approval
from gugabobo.jobs import enqueue
from gugabobo.jobs.tables import JobRow
from gugabobo.ops import pruning
from gugabobo.people.roles import OPERATOR
from gugabobo.tasks.fix import issues, steering
from gugabobo.tasks.fix.tables import Improvement, IssueRun
from gugabobo.tasks.review import prompts
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import Task
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.scenarios.reviewing import Script
from tests.waiting import until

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

    await world.cli("execution", "cancel", "improvement", 1)
    await until(lambda: "gugabobo:cancel" in issue.labels)
    assert (push_cards(world), shop.repo.pulls) == (["void"], [])
    await shop.settled(1)
    await world.cli(*RETRY)
    await until(lambda: push_cards(world) == ["void", "pending"], seconds=120)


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


async def test_with_no_budget_a_scan_says_so_and_a_review_can_be_cancelled(world):
    repo = fixing.prepare(world, "unused")
    world.configure(language="en", github_issue_auto_fix_repositories="", daily_budget_usd=1e-6)
    repo.open_issue("First")
    await world.cli("issue", "scan")
    repo.open_issue("Second")
    told = await world.cli("issue", "scan", "--json")
    assert "put off" in told.stderr and [row["state"] for row in told.json] == ["queued"]

    repo.open_pr(FIXED)
    await world.cli("review", "scan")
    await world.cli("execution", "cancel", "review", 1)
    assert world.rows(CodeReviewRun)[0].status == "cancelled"


async def test_a_scan_lists_the_issues_that_it_judged(world):
    first, second = fixing.prepare(world, "unused"), world.github.repository("other")
    world.configure(github_issue_auto_fix_repositories="")
    for repo in (first, second):
        repo.open_issue(fixing.TITLE, by="stranger")
        await world.cli("issue", "scan")
    world.configure(github_issue_auto_fix_repositories="acme/stats")
    judged = (await world.cli("issue", "scan", "--json")).json
    assert [row["repo"] for row in judged] == ["acme/stats"]


async def test_a_retry_shows_at_once_and_a_late_record_of_the_failure_leaves_it_be(world):
    repo = fixing.prepare(world, "unused")
    world.configure(github_issue_auto_fix_repositories="")
    repo.open_pr(FIXED)
    world.models.on(prompts.READ, Reply(status=400))
    await world.cli("review", "scan")
    await world.cli("execution", "retry", "review", 1)
    assert [(task.status, task.outcome) for task in world.rows(Task)] == [("queued", "")]

    repo.open_issue(fixing.TITLE)
    answers = [{"worthwhile": True, "confidence": 1, "rationale": "Small."}, Reply(status=400)]
    world.models.on(fixing.JUDGE, lambda _call: answers.pop())
    await world.db.write(issues.request_scan, OPERATOR)
    await world.spawn("worker", "--queues", "github")
    await until(lambda: world.rows(JobRow, JobRow.kind == issues.GIVE_UP.name))
    await world.cli("execution", "retry", "issue", 1)
    await until(lambda: world.rows(IssueRun)[0].status == "worthwhile")
    await world.spawn("worker", "--queues", "control")
    await world.settle()
    assert world.rows(IssueRun)[0].status == "worthwhile"


async def test_a_renamed_repository_keeps_its_rules(desk):
    world, rules = desk.world, {"required_checks": ["test", "e2e"], "allowed_operations": []}
    desk.write(
        "policies/repos.yaml",
        repos={"acme/gone": {}, "acme/web": {"agents": ["engineer"], **rules}},
    )
    world.configure(github_organization="acme")
    pr = desk.repo.open_pr(FIXED)
    pr.check("test")
    await world.cli("pr", "approve-merge", pr.reference, "--sha", pr.head_sha)
    desk.repo.rename("site")
    await world.cli("review", "scan")
    await world.cli("pr", "sync-all")
    assert not (pr.merged or world.models.calls)
    pr.check("e2e")
    await world.cli("pr", "sync-all")
    assert pr.merged


async def test_after_a_rename_a_comment_still_buys_no_second_fix(world):
    repo = fixing.prepare(world, "no-such-image")
    issue = repo.open_issue(fixing.TITLE, fixing.BODY)
    await world.cli("issue", "scan")
    repo.rename("maths")
    world.configure(github_issue_auto_fix_repositories="acme/maths")
    issue.comment("Also for floats.")
    await world.cli("issue", "scan")
    assert [run.status for run in world.rows(IssueRun)] == ["failed", "awaiting_owner"]


async def test_a_push_that_is_approved_in_a_pause_waits_for_its_end(shop):
    world = shop.world
    shop.agent("engineer", **GATED)
    shop.does(files=FIXED)
    await shop.run(shop.repo.open_issue("Wrong price").reference)
    await world.cli("pause")
    await world.start()
    await world.cli("improve", "approve", 1)
    await until(lambda: world.rows(JobRow, JobRow.error == "maintenance is paused"))


async def test_an_approved_fix_leaves_an_issue_to_the_agent_that_is_on_it(shop):
    world, issue = shop.world, shop.repo.open_issue("Wrong price", by="stranger")
    world.configure(github_organization="acme", github_issue_auto_fix_repositories="acme/web")
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 1, "rationale": "Small."})
    await world.cli("issue", "scan")
    shop.does(hold=True)
    issue.comment("/gugabobo run")
    await world.start(github_issue_enabled=False)
    await until(lambda: shop.runs, seconds=120)
    await world.cli("improve", "approve", 1)
    await world.owner().message_with("already under way")


async def test_an_issue_that_is_labelled_while_it_waits_for_its_verdict_is_the_policys(desk):
    world, issue = desk.world, desk.repo.open_issue("Wrong price")
    desk.project({"type": "gh-label", "labels": ["ai-analysis"]})
    world.configure(github_organization="acme", github_issue_auto_fix_repositories="acme/web")
    world.models.on(fixing.JUDGE, {"worthwhile": True, "confidence": 1, "rationale": "Small."})
    world.github.before("GET .*/issues/1$", lambda: issue.label("ai-analysis"))
    await world.cli("issue", "scan")
    assert ([run.status for run in world.rows(IssueRun)], world.rows(Improvement)) == (
        ["worthwhile"],
        [],
    )


async def test_an_owner_hears_that_the_issue_they_confirmed_has_closed(desk):
    owner, issue = desk.world.owner(), desk.repo.open_issue("Wrong price")
    await desk.world.start()
    await owner.asks(f"fix {issue.reference}")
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
    pr = repo.open_pr({"a": "1"})
    await world.cli("pr", "approve-merge", pr.reference, "--sha", pr.head_sha)
    backup = (await world.cli("db", "backup")).stdout.strip()
    await world.cli("pr", "reject-merge", pr.reference)
    pr.check("test")
    world.db.close()
    await world.cli("db", "restore", backup, "--yes")
    await world.cli("pr", "sync-all")
    assert not pr.merged
    assert [card.status for card in world.rows(Approval)] == ["void", "pending"]


async def test_pruning_leaves_no_failure_to_be_retried_over_a_later_success(world):
    repo = fixing.prepare(world, "unused")
    pr, answers = repo.open_pr(FIXED), [{"summary": "Fine.", "findings": []}, Reply(status=400)]
    world.models.on(prompts.READ, lambda _call: answers.pop())
    for ok in (False, True):
        await world.cli("review", "pr", pr.reference, ok=ok)
    with world.db.transaction() as tx:
        tx.execute(update(JobRow).values(finished_at=tx.now - timedelta(days=99)))
        enqueue(tx, pruning.PRUNE)
    await world.spawn("worker", "--queues", "control")
    await until(lambda: not world.rows(JobRow, JobRow.subject == "review:1"))
