"""What scans, retries and pruning leave on record agrees with what happened."""

import pytest

from gugabobo.jobs.tables import JobRow
from gugabobo.people.roles import OPERATOR
from gugabobo.releases.tables import ReviewVerdict
from gugabobo.tasks.fix import issues
from gugabobo.tasks.fix.tables import IssueRun
from gugabobo.tasks.organisation import request_scan
from gugabobo.tasks.review import prompts
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import Task
from tests.fakes.models import Reply
from tests.scenarios import fixing
from tests.waiting import until
from tests.world.ageing import prune_old_jobs

pytestmark = pytest.mark.slow

FIXED = {"app.py": "PRICE = 2\n"}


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
    await world.cli("execution", "retry", "review", 1)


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
    await world.db.write(request_scan, world.settings, OPERATOR, issues.SCAN)
    await world.spawn("worker", "--queues", "github")
    await until(lambda: world.rows(JobRow, JobRow.kind == issues.GIVE_UP.name))
    await world.cli("execution", "retry", "issue", 1)
    await until(lambda: world.rows(IssueRun)[0].status == "worthwhile")
    await world.spawn("worker", "--queues", "control")
    await world.settle()
    assert world.rows(IssueRun)[0].status == "worthwhile"


async def test_a_postponed_second_review_leaves_the_first_verdict_on_the_card(world):
    pr = fixing.prepare(world, "unused").open_pr(FIXED)
    await world.cli("review", "pr", pr.reference)
    first = [row.verdict for row in world.rows(ReviewVerdict)]
    world.configure(daily_budget_usd=1e-6)
    await world.cli("review", "pr", pr.reference, "--again")
    assert first and [row.verdict for row in world.rows(ReviewVerdict)] == first


async def test_pruning_leaves_no_failure_to_be_retried_over_a_later_success(world):
    repo = fixing.prepare(world, "unused")
    pr, answers = repo.open_pr(FIXED), [{"summary": "Fine.", "findings": []}, Reply(status=400)]
    world.models.on(prompts.READ, lambda _call: answers.pop())
    for ok in (False, True):
        await world.cli("review", "pr", pr.reference, ok=ok)
    await world.spawn("worker", "--queues", "control")
    await prune_old_jobs(world)
    assert not world.rows(JobRow, JobRow.subject == "review:1")


async def test_the_digest_gives_the_latest_cause_of_jobs_that_failed(world):
    world.configure(language="en")
    for cause in ("Zero access", "Another cause"):
        world.github.fail("GET .*/repos$", status=403, json={"message": cause})
        await world.cli("review", "scan", ok=False)
    await world.cli("pause")
    assert "paused" in (await world.cli("review", "scan", ok=False)).stderr
    (line,) = (line for line in (await world.cli("digest")).stdout.splitlines() if "× job" in line)
    assert "2×" in line and "Another cause" in line
