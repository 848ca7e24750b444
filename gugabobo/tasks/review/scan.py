"""The job that finds the pull requests whose latest commit has no review against its base."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select

from gugabobo import policy
from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.github import Repo, Unavailable
from gugabobo.github.models import Pull, Repository
from gugabobo.jobs import Job
from gugabobo.policy.names import listed_as
from gugabobo.services import Services
from gugabobo.tasks import organisation
from gugabobo.tasks.review import dismissals, history, resuming, runs
from gugabobo.tasks.review.tables import RETARGETED, REVIEWED, CodeReviewRun, RunStatus
from gugabobo.tasks.tables import Task

RETRY_AFTER = timedelta(hours=1)
MOST_FAILURES = 3
"""Not attempts, of which one outage may use up any number."""


async def may_comment(services: Services, repository_id: int, repo: str) -> bool:
    name = await listed_as(services, repository_id, repo)
    return Grant.COMMENT in policy.current(services).repo(name).allowed_operations


async def scan(services: Services, job: Job) -> None:
    settings, by_hand = services.settings, bool(job.args.get("by_hand"))
    if not await organisation.may_scan(services, job):
        return
    found = [
        repo
        for repo in await organisation.active_repositories(services)
        if await may_comment(services, repo.id, repo.full_name)
    ]
    totals = {"repositories": len(found), "pulls": 0, "queued": 0}

    async def visit(repository: Repository) -> None:
        pulls = await services.github.repo(repository.full_name).open_pulls()
        queued = await _take_up(services, job, pulls, by_hand=by_hand)
        totals["pulls"] += len(pulls)
        totals["queued"] += queued
        await _forget_closed(services, repository, pulls)

    errors = await organisation.visit_each(services, found, visit)
    job.result = {**totals, "errors": errors}
    await job.commit(resuming.queue_postponed, settings)


async def look_again(services: Services, job: Job, repo: Repo, run: CodeReviewRun) -> None:
    """After a scan's review, take up a push that came while it was being written.

    Our review has changed the list, so someone must pay for reading it: now, or the next scan.
    """
    if (await services.db.read(Tx.require, Task, run.task_id)).source == runs.FROM_SCAN:
        with suppress(Refusal, Unavailable, Later):
            pulls = [pull for pull in await repo.open_pulls() if pull.number == run.pr_number]
            await _take_up(services, job, pulls, by_hand=False)


async def _take_up(services: Services, job: Job, pulls: Sequence[Pull], *, by_hand: bool) -> int:
    ready = [pull for pull in pulls if services.settings.github_review_drafts or not pull.draft]
    due = await services.db.read(_due, ready, by_hand) if ready else []
    if due:
        await job.save(_request, due)
    return len(due)


def _due(tx: Tx, pulls: Sequence[Pull], by_hand: bool) -> list[tuple[Pull, str]]:
    """`pulls` are of one repository. Each that is due comes with the `request` of its run.

    A scan `by_hand` also tries every failed review again.
    """
    repository_id, numbers = pulls[0].repository_id, [pull.number for pull in pulls]
    known = select(CodeReviewRun).filter_by(repository_id=repository_id)
    known = known.where(CodeReviewRun.pr_number.in_(numbers))
    by_commit = {(run.pr_number, run.head_sha, run.request): run for run in tx.scalars(known)}
    bases = history.bases(tx, repository_id, numbers)

    def request(pull: Pull) -> str:
        first = by_commit.get((pull.number, pull.head_sha, ""))
        moved = bases.get(pull.number, pull.base_ref) != pull.base_ref
        return RETARGETED + pull.base_ref if moved and first and first.status in REVIEWED else ""

    def wanted(run: CodeReviewRun | None) -> bool:
        if run is None or run.status == RunStatus.SUPERSEDED:
            return True
        if run.status != RunStatus.FAILED:
            return False
        rested = run.finished_at is not None and tx.now - run.finished_at > RETRY_AFTER
        return by_hand or (rested and runs.times_ended(tx, run) < MOST_FAILURES)

    asked = ((pull, request(pull)) for pull in pulls)
    return [(p, why) for p, why in asked if wanted(by_commit.get((p.number, p.head_sha, why)))]


def _request(tx: Tx, due: Sequence[tuple[Pull, str]]) -> None:
    for pull, request in due:
        runs.request_for(tx, pull, source=runs.FROM_SCAN, request=request)


async def _forget_closed(services: Services, repository: Repository, pulls: Sequence[Pull]) -> None:
    def look(tx: Tx) -> tuple[set[int], list[int]]:
        closed = history.remembered_pulls(tx, repository.id) - {pull.number for pull in pulls}
        return closed, history.pulls_with_open_findings(tx, repository.id) if closed else []

    closed, with_findings = await services.db.read(look)
    repo = services.github.repo(repository.full_name)
    for number in closed:
        if number in with_findings:
            await dismissals.learn(services, repo, repository.id, number)
        await services.db.write(history.forget, repository.id, number)
