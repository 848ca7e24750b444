"""Looking at a pull request on GitHub, and keeping what was seen."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from sqlalchemy import select

from gugabobo.config.policy import Repo as Rules
from gugabobo.db import Tx
from gugabobo.errors import Later
from gugabobo.github.models import Check, Pull
from gugabobo.jobs import JobKind
from gugabobo.jobs.queue import ensure
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.policy import current
from gugabobo.policy.names import listed_as
from gugabobo.releases.decision import Gate, Shown, Standing
from gugabobo.releases.tables import PullRequest, PullStatus, ReviewVerdict
from gugabobo.sandbox.screening import guard
from gugabobo.services import Services

FOLLOW = JobKind("pull.follow", max_attempts=4)
"""Brings one pull request up to date, and merges it if it may. Its lane is the merge lease."""
PATHS_KEPT = 8
LOOKS = 3
SOON = timedelta(minutes=1)


@dataclass(frozen=True)
class Snapshot:
    pull: Pull
    checks: list[Check]
    rules: Rules
    paths: list[str] | None = None
    """None if the record has them already."""
    protected_paths: list[str] | None = None

    @cached_property
    def standing(self) -> Standing:
        return Gate(self.rules.required_checks, self.rules.ignored_checks).standing(self.checks)


async def rules_of(services: Services, pull: Pull) -> Rules:
    return current(services).repo(await listed_as(services, pull.repository_id, pull.repository))


async def look(services: Services, repo: str, number: int) -> Snapshot:
    for _ in range(LOOKS):
        if seen := await _look_once(services, repo, number):
            return seen
    raise Later(5, "the pull request keeps changing while it is read")


async def _look_once(services: Services, repo: str, number: int) -> Snapshot | None:
    """None if it moved meanwhile, as the files might then be another commit's."""
    pull = await services.github.repo(repo).pull(number)
    checks = await services.github.repo(pull.repository).checks(pull.head_sha)
    rules = await rules_of(services, pull)
    known = await services.db.read(find, pull.repository_id, number)
    if known and known.listed_for == Shown.of(pull).fingerprint:
        return Snapshot(pull, checks, rules)
    files = await services.github.repo(pull.repository).files(number)
    after = await services.github.repo(pull.repository).pull(number)
    if (Shown.of(after), after.updated_at) != (Shown.of(pull), pull.updated_at):
        return None
    paths = [path for file in files for path in (file.path, file.previous_path) if path]
    protected = list(filter(guard(rules.protected_paths), paths))
    return Snapshot(pull, checks, rules, [file.path for file in files], protected)


def find(tx: Tx, repo_id: int, number: int) -> PullRequest | None:
    return tx.scalar(select(PullRequest).filter_by(repo_id=repo_id, number=number))


def track(tx: Tx, seen: Snapshot) -> PullRequest:
    """The record, made if need be. Only `outcomes` takes it out of the open state."""
    pull = seen.pull
    row = find(tx, pull.repository_id, pull.number) or PullRequest(
        repo_id=pull.repository_id, number=pull.number, status=PullStatus.OPEN, created_at=tx.now
    )
    row.repo, row.title, row.url = pull.repository, pull.title, pull.html_url
    row.author, row.head_sha = pull.author, pull.head_sha
    row.head_branch, row.base_branch = pull.head_ref, pull.base_ref
    row.files, row.additions = pull.changed_files or 0, pull.additions
    row.deletions, row.checks_status = pull.deletions, seen.standing.status
    if seen.paths is not None:
        row.paths, row.listed_for = seen.paths[:PATHS_KEPT], row.shown.fingerprint
        row.protected_paths = (seen.protected_paths or [])[:PATHS_KEPT]
    review = tx.get(ReviewVerdict, (row.repo_id, row.number))
    if review and review.sha == row.head_sha:
        row.reviewed_sha, row.review_verdict = review.sha, review.verdict
    return tx.insert(row)


def branch_lane(repo: str, number: int | None) -> str:
    """Of the jobs that may push to a pull request, or open one for an issue."""
    return f"branch:{repo.lower()}#{number}"


def being_worked_on(tx: Tx, pull: PullRequest) -> bool:
    jobs = select(JobRow.run_at).filter_by(lane=branch_lane(pull.repo, pull.number))
    first = tx.scalar(jobs.where(JobRow.status.in_(UNFINISHED)).order_by(JobRow.id).limit(1))
    return first is not None and first <= tx.now + SOON


def follow(tx: Tx, pull_id: int) -> int:
    """Gives the job's id."""
    return ensure(tx, FOLLOW, {"pull_id": pull_id}, lane=f"pull:{pull_id}")


def still_open(tx: Tx) -> list[PullRequest]:
    found = select(PullRequest).filter_by(status=PullStatus.OPEN).order_by(PullRequest.id)
    return list(tx.scalars(found))


def recent(tx: Tx, limit: int) -> list[PullRequest]:
    return list(tx.scalars(select(PullRequest).order_by(PullRequest.id.desc()).limit(limit)))
