"""The issue scan. It only reads, and queues an evaluation for each issue whose words are new."""

import json
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select

from gugabobo.config import Settings
from gugabobo.config.policy import Policy
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.github import Unavailable
from gugabobo.github.models import Comment, Identity, Issue, Repository
from gugabobo.jobs import Job, JobKind, enqueue, schedule_lane
from gugabobo.jobs.control import descends_from
from gugabobo.jobs.queue import ensure
from gugabobo.jobs.tables import JobRow
from gugabobo.people import Actor, Role, audit
from gugabobo.plumbing import sha256_of
from gugabobo.policy import current
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullStatus
from gugabobo.services import Services
from gugabobo.tasks import organisation, records
from gugabobo.tasks.fix.tables import Improvement, IssueRun, IssueStatus, RunnerStatus
from gugabobo.tasks.tables import Task, TaskKind, TaskStatus

SCAN = JobKind("issue.scan", "github", max_attempts=2)
GIVE_UP = JobKind("issue.failed")
EVALUATE = JobKind("issue.evaluate", "github", max_attempts=3, on_failure=GIVE_UP)
SCHEDULE = "issues"
RETRY_EVERY, RETRY_FOR = timedelta(days=1), timedelta(days=4)
UNFIXED = (IssueRun.status == IssueStatus.WORTHWHILE) & IssueRun.frozen_hash.is_(None)
"""Judged while no fix was allowed. It is judged once more when one is."""
BY_FIX = {
    RunnerStatus.QUEUED: IssueStatus.FIXING,
    RunnerStatus.RUNNING: IssueStatus.FIXING,
    RunnerStatus.AWAITING_APPROVAL: IssueStatus.AWAITING_OWNER,
    RunnerStatus.CHANGES_READY: IssueStatus.AWAITING_OWNER,
    RunnerStatus.NO_CHANGES: IssueStatus.NO_CHANGES,
    RunnerStatus.PR_OPEN: IssueStatus.PR_OPEN,
    RunnerStatus.CANCELLED: IssueStatus.CANCELLED,
}


def request_scan(tx: Tx, settings: Settings, actor: Actor) -> int:
    """Gives the job's id."""
    actor.require(Role.OWNER)
    organisation.require_ready(tx, settings)
    audit(tx, actor, "issue.scan", "organization")
    return ensure(tx, SCAN, {"by_hand": True}, lane=schedule_lane(SCHEDULE))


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


def _stamp(issue: Issue) -> str:
    return digest(issue.updated_at, issue.comments, issue.title, issue.body)


async def scan(services: Services, job: Job) -> None:
    settings = services.settings
    if not await organisation.may_scan(services, job):
        return
    me = await services.github.identity()
    repositories = [r for r in await organisation.active_repositories(services) if r.has_issues]
    listed: dict[int, list[Issue]] = {}

    async def visit(repository: Repository) -> None:
        listed[repository.id] = await services.github.repo(repository.full_name).issues()

    problems = await organisation.visit_each(services, repositories, visit)
    stamps = await services.db.read(_known_stamps, settings, [r.id for r in repositories])
    policy = current(services)
    changed = [
        (repository, issue)
        for repository in repositories
        for issue in listed.get(repository.id, ())
        if (repository.id, issue.number, _stamp(issue)) not in stamps
        and not (me.is_me(issue.author) or is_left_to(policy, issue))
    ]
    queued = 0
    for repository, issue in sorted(changed, key=lambda pair: pair[1].updated_at, reverse=True):
        if queued == settings.github_issue_max_per_scan:
            break
        repo = services.github.repo(repository.full_name)
        try:
            comments = by_people(await repo.comments(issue.number), me) if issue.comments else []
        except (Refusal, Unavailable) as error:
            problems[f"{repo.full_name}#{issue.number}"] = services.redact(str(error))
            continue
        content = digest(issue.title, issue.body, [comment.body for comment in comments])
        queued += await job.save(_queue, services, repository, issue, content)
    queued += await job.save(_retry_failed, settings.github_issue_max_per_scan - queued)
    job.result = {"repositories": len(repositories), "queued": queued, "problems": problems}


def _known_stamps(tx: Tx, settings: Settings, repo_ids: list[int]) -> set[tuple[int, int, str]]:
    known = select(IssueRun.repo_id, IssueRun.issue_number, IssueRun.stamp, IssueRun.repo, UNFIXED)
    return {
        (repo_id, number, stamp)
        for repo_id, number, stamp, repo, unfixed in tx.execute(
            known.where(IssueRun.repo_id.in_(repo_ids))
        )
        if not (unfixed and may_fix(settings, repo))
    }


def _queue(tx: Tx, services: Services, repository: Repository, issue: Issue, content: str) -> bool:
    version = {"repo_id": repository.id, "issue_number": issue.number, "content_hash": content}
    name, title = repository.full_name, services.redact(issue.title)
    if known := tx.execute(select(IssueRun, UNFIXED).filter_by(**version)).first():
        run, unfixed = known
        run.stamp, run.repo = _stamp(issue), name
        if not (unfixed and may_fix(services.settings, name)):
            return False
    else:
        task = records.create(tx, TaskKind.EVALUATION, name, issue.number, title, source="scan")
        about = {"repo": name, "title": title, "url": issue.html_url, "stamp": _stamp(issue)}
        run = tx.insert(IssueRun(**version, **about, task_id=task.id, created_at=tx.now))
    _evaluate(tx, run)
    return True


def _wait(tx: Tx, run: IssueRun) -> None:
    run.status = IssueStatus.QUEUED
    records.requeue(tx, run.task_id)


def follow_retry(tx: Tx, retried: JobRow) -> None:
    if retried.kind == EVALUATE.name:
        _wait(tx, tx.require(IssueRun, retried.args["run_id"]))


def _evaluate(tx: Tx, run: IssueRun) -> None:
    _wait(tx, run)
    lane = f"issue:{run.repo_id}:{run.issue_number}"
    enqueue(tx, EVALUATE, {"run_id": run.id}, lane=lane, subject=f"issue:{run.id}")


def _retry_failed(tx: Tx, most: int) -> int:
    """A wrong key may have been mended since. An issue that always fails is given up."""
    failed = select(IssueRun).filter_by(status=IssueStatus.FAILED)
    # A run also shows the failure of its fix, which another verdict would not mend.
    failed = failed.join(Task).where(Task.status == TaskStatus.FAILED)
    due = (Task.finished_at < tx.now - RETRY_EVERY, Task.created_at > tx.now - RETRY_FOR)
    for run in (runs := tx.scalars(failed.where(*due).limit(most)).all()):
        _evaluate(tx, run)
    return len(runs)
