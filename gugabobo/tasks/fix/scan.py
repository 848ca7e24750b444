"""The issue scan. It only reads, and queues an evaluation for each issue whose words are new."""

from datetime import timedelta

from sqlalchemy import select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github import Unavailable
from gugabobo.github.models import Issue, Repository
from gugabobo.jobs import Job
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks import organisation, records
from gugabobo.tasks.fix import issues
from gugabobo.tasks.fix.tables import IssueRun, IssueStatus
from gugabobo.tasks.tables import Task, TaskKind, TaskStatus

RETRY_EVERY, RETRY_FOR = timedelta(days=1), timedelta(days=4)
UNFIXED = (IssueRun.status == IssueStatus.WORTHWHILE) & IssueRun.frozen_hash.is_(None)
"""Judged while no fix was allowed. It is judged once more when one is."""


def _stamp(issue: Issue) -> str:
    return issues.digest(issue.updated_at, issue.comments, issue.title, issue.body)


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
        and not (me.is_me(issue.author) or issues.is_left_to(policy, issue))
    ]
    queued = 0
    for repository, issue in sorted(changed, key=lambda pair: pair[1].updated_at, reverse=True):
        if queued == settings.github_issue_max_per_scan:
            break
        repo = services.github.repo(repository.full_name)
        try:
            comments = (
                issues.by_people(await repo.comments(issue.number), me) if issue.comments else []
            )
        except (Refusal, Unavailable) as error:
            problems[f"{repo.full_name}#{issue.number}"] = services.redact(str(error))
            continue
        content = issues.digest(issue.title, issue.body, [comment.body for comment in comments])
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
        if not (unfixed and issues.may_fix(settings, repo))
    }


def _queue(tx: Tx, services: Services, repository: Repository, issue: Issue, content: str) -> bool:
    version = {"repo_id": repository.id, "issue_number": issue.number, "content_hash": content}
    name, title = repository.full_name, services.redact(issue.title)
    if known := tx.execute(select(IssueRun, UNFIXED).filter_by(**version)).first():
        run, unfixed = known
        run.stamp, run.repo = _stamp(issue), name
        if not (unfixed and issues.may_fix(services.settings, name)):
            return False
    else:
        task = records.create(tx, TaskKind.EVALUATION, name, issue.number, title, source="scan")
        about = {"repo": name, "title": title, "url": issue.html_url, "stamp": _stamp(issue)}
        run = tx.insert(IssueRun(**version, **about, task_id=task.id, created_at=tx.now))
    issues.queue(tx, run)
    return True


def _retry_failed(tx: Tx, most: int) -> int:
    """A wrong key may have been mended since. An issue that always fails is given up."""
    failed = select(IssueRun).filter_by(status=IssueStatus.FAILED)
    # A run also shows the failure of its fix, which another verdict would not mend.
    failed = failed.join(Task).where(Task.status == TaskStatus.FAILED)
    due = (Task.finished_at < tx.now - RETRY_EVERY, Task.created_at > tx.now - RETRY_FOR)
    for run in (runs := tx.scalars(failed.where(*due).limit(most)).all()):
        issues.queue(tx, run)
    return len(runs)
