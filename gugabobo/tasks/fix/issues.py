"""Which issues may be fixed, and the record of each one's evaluation."""

import json
from collections.abc import Sequence

from sqlalchemy import select

from gugabobo.config import Settings
from gugabobo.config.policy import Policy
from gugabobo.db import Json, Tx
from gugabobo.github.models import Comment, Identity, Issue
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.control import descends_from
from gugabobo.jobs.tables import JobRow
from gugabobo.plumbing import sha256_of
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullStatus
from gugabobo.tasks import organisation, records
from gugabobo.tasks.fix.tables import Improvement, IssueRun, IssueStatus, RunnerStatus

SCAN = organisation.Scan(JobKind("issue.scan", "github", max_attempts=2), schedule="issues")
GIVE_UP = JobKind("issue.failed")
EVALUATE = JobKind("issue.evaluate", "github", max_attempts=3, on_failure=GIVE_UP)
BY_FIX = {
    RunnerStatus.QUEUED: IssueStatus.FIXING,
    RunnerStatus.RUNNING: IssueStatus.FIXING,
    RunnerStatus.AWAITING_APPROVAL: IssueStatus.AWAITING_OWNER,
    RunnerStatus.CHANGES_READY: IssueStatus.AWAITING_OWNER,
    RunnerStatus.NO_CHANGES: IssueStatus.NO_CHANGES,
    RunnerStatus.PUSHED: IssueStatus.PUSHED,
    RunnerStatus.PR_OPEN: IssueStatus.PR_OPEN,
    RunnerStatus.CANCELLED: IssueStatus.CANCELLED,
}


def describe(tx: Tx, run: IssueRun) -> Json:
    """Its `state` is its status, or else how its pull request ended."""
    pull = pulls.find(tx, run.repo_id, run.pr_number) if run.pr_number else None
    ended = f"pr_{pull.status}" if pull and pull.status != PullStatus.OPEN else None
    return run.as_dict() | {"state": ended or run.status}


def recent(tx: Tx, limit: int) -> list[Json]:
    newest = select(IssueRun).order_by(IssueRun.id.desc()).limit(limit)
    return [describe(tx, run) for run in tx.scalars(newest).all()]


def queued_by(tx: Tx, scan_id: int) -> list[Json]:
    jobs = select(JobRow.args).filter_by(kind=EVALUATE.name).where(descends_from(scan_id))
    asked = tx.scalars(jobs.order_by(JobRow.id.desc())).all()
    return [describe(tx, tx.require(IssueRun, args["run_id"])) for args in asked]


def follow_fix(tx: Tx, fix: Improvement, error: str | None) -> None:
    """Has the evaluation that led to a fix show how that is going."""
    if run := tx.scalar(select(IssueRun).filter_by(improvement_id=fix.id)):
        run.status = BY_FIX.get(fix.runner_status, IssueStatus.FAILED)
        run.pr_number, run.last_error = fix.pr_number, error


def may_fix(settings: Settings, repo: str) -> bool:
    return settings.github_issue_auto_fix_enabled and settings.lists_for_fixes(repo)


def is_left_to(policy: Policy, issue: Issue) -> bool:
    return any(map(policy.steers_work, issue.labels))


def digest(*parts: object) -> str:
    return sha256_of(json.dumps(parts, default=str))


def by_people(comments: Sequence[Comment], me: Identity) -> list[Comment]:
    return [c for c in comments if me.is_another_person(c.author)]


def _wait(tx: Tx, run: IssueRun) -> None:
    run.status = IssueStatus.QUEUED
    records.requeue(tx, run.task_id)


def follow_retry(tx: Tx, retried: JobRow) -> None:
    if retried.kind == EVALUATE.name:
        _wait(tx, tx.require(IssueRun, retried.args["run_id"]))


def queue(tx: Tx, run: IssueRun) -> None:
    _wait(tx, run)
    lane = f"issue:{run.repo_id}:{run.issue_number}"
    enqueue(tx, EVALUATE, {"run_id": run.id}, lane=lane, subject=f"issue:{run.id}")
