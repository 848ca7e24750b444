"""What reviews remember: answers not yet published, the patches last read, and findings."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, delete, func, select

from gugabobo.db import Json, Tx
from gugabobo.tasks.review.findings import Finding, Outcome
from gugabobo.tasks.review.reviewer import History
from gugabobo.tasks.review.skips import GAPS, Reason
from gugabobo.tasks.review.source import Change
from gugabobo.tasks.review.tables import (
    REVIEWED,
    UNDER_WAY,
    CodeReviewRun,
    FindingState,
    PublishedFinding,
    SavedWork,
)

OUTCOME = "outcome"
PATCHES = "patches"
BASE = "base"
POSTING = "posting"
MOST_DISMISSED = 500


def _runs_of(repository_id: int, number: int) -> ColumnElement[bool]:
    runs = select(CodeReviewRun.id).filter_by(repository_id=repository_id, pr_number=number)
    return SavedWork.run_id.in_(runs)


def _findings(tx: Tx, most: int | None = None, **where: object) -> list[Finding]:
    rows = select(PublishedFinding).filter_by(**where).order_by(PublishedFinding.id.desc())
    return [
        Finding.model_validate(row.finding | {"id": row.id}) for row in tx.scalars(rows.limit(most))
    ]


def recall(tx: Tx, repository_id: int, number: int) -> History:
    last = tx.execute(
        select(CodeReviewRun.head_sha, SavedWork.value)
        .join(SavedWork)
        .where(_runs_of(repository_id, number), SavedWork.key == PATCHES)
        .where(CodeReviewRun.status.in_(REVIEWED))
    ).first()
    here = {"repository_id": repository_id}
    return History(
        since=last.head_sha if last else None,
        patches=last.value if last else {},
        open=_findings(tx, None, **here, pr_number=number, state=FindingState.OPEN)[::-1],
        dismissed=_findings(tx, MOST_DISMISSED, **here, state=FindingState.DISMISSED),
    )


def bases(tx: Tx, repository_id: int, numbers: Collection[int]) -> dict[int, str]:
    """The branch against which each pull request was last reviewed."""
    rows = tx.execute(
        select(CodeReviewRun.pr_number, SavedWork.value)
        .join(SavedWork)
        .where(CodeReviewRun.repository_id == repository_id, CodeReviewRun.pr_number.in_(numbers))
        .where(SavedWork.key == BASE, CodeReviewRun.status.in_(REVIEWED))
    )
    return {number: value["ref"] for number, value in rows}


def saved(tx: Tx, run_id: int) -> dict[str, Json]:
    return {row.key: row.value for row in tx.scalars(select(SavedWork).filter_by(run_id=run_id))}


def save(tx: Tx, run_id: int, work: Mapping[str, Json]) -> None:
    for key, value in work.items():
        tx.merge(SavedWork(run_id=run_id, key=key, value=value))


def patches_read(change: Change, outcome: Outcome, before: Mapping[str, str]) -> dict[str, str]:
    """A file that could not be read keeps its older patch, so the next review takes it up.

    One of which GitHub gives no patch has the id of its content instead.
    """
    patches = {}
    for file in change.files:
        reason = outcome.skipped.get(file.path)
        if reason in (None, Reason.UNCHANGED):
            patches[file.path] = file.patch or ""
        elif reason == Reason.NO_PATCH:
            patches[file.path] = file.blob
        elif reason in GAPS and file.path in before:
            patches[file.path] = before[file.path]
    return patches


def publish(tx: Tx, run: CodeReviewRun, outcome: Outcome) -> None:
    pull = {"repository_id": run.repository_id, "pr_number": run.pr_number}
    for finding in outcome.findings:
        tx.add(PublishedFinding(**pull, run_id=run.id, finding=finding.model_dump()))
    for finding in outcome.carried:
        row = tx.require(PublishedFinding, finding.id or 0)
        row.finding = row.finding | finding.model_dump(include={"path", "line", "end_line"})
    for finding in outcome.fixed:
        tx.require(PublishedFinding, finding.id or 0).state = FindingState.FIXED
    spent = (SavedWork.run_id != run.id) | SavedWork.key.not_in((PATCHES, BASE))
    tx.execute(delete(SavedWork).where(_runs_of(run.repository_id, run.pr_number), spent))


def dismiss(tx: Tx, repository_id: int, number: int, keys: Collection[str]) -> None:
    """Each of `keys` may also be a finding's name, which is how its key begins."""
    rows = select(PublishedFinding).filter_by(
        repository_id=repository_id, pr_number=number, state=FindingState.OPEN
    )
    for row in tx.scalars(rows):
        if row.finding["key"].startswith(tuple(keys)):
            row.state = FindingState.DISMISSED


def pulls_with_open_findings(tx: Tx, repository_id: int) -> list[int]:
    """Those with the latest findings first."""
    numbers = select(PublishedFinding.pr_number).filter_by(
        repository_id=repository_id, state=FindingState.OPEN
    )
    latest = numbers.group_by(PublishedFinding.pr_number).order_by(
        func.max(PublishedFinding.id).desc()
    )
    return list(tx.scalars(latest))


def remembered_pulls(tx: Tx, repository_id: int) -> set[int]:
    """Less those under review, which may be newer than the caller's list of open ones."""
    numbers = select(CodeReviewRun.pr_number).filter_by(repository_id=repository_id)
    busy = numbers.where(CodeReviewRun.status.in_(UNDER_WAY))
    return set(tx.scalars(numbers.join(SavedWork))) - set(tx.scalars(busy))


def forget(tx: Tx, repository_id: int, number: int) -> None:
    """The code of a closed pull request. Its findings stay."""
    tx.execute(delete(SavedWork).where(_runs_of(repository_id, number)))
