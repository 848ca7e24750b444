"""How a pull request ended, what the owners hear of it, and what later tasks learn from it."""

from sqlalchemy import delete, select

from gugabobo import approvals
from gugabobo.approvals import ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import JobKind, enqueue
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.people import audit
from gugabobo.people.roles import BOT
from gugabobo.plumbing import one_line
from gugabobo.releases import cards
from gugabobo.releases.tables import PullRequest, PullStatus, Reflection

ENDED = JobKind("pull.ended", cancellable=False)
"""Enqueued with `pull_id`, for the improvement that it came from, and again if it is reopened."""
COUNT = JobKind("pull.count", cancellable=False)
"""Likewise, for the reports."""
OWN_MERGE = JobKind("deployment.expect", cancellable=False)
"""Enqueued with `pull_id` after a merge in the bot's own repository."""
LESSONS_SHOWN = 10


def conclude(
    tx: Tx, settings: Settings, pull: PullRequest, status: PullStatus, merged_sha: str | None = None
) -> None:
    """The first ending stands, except that a merge on GitHub overrules a rejection."""
    if (pull.status, status) == (PullStatus.REJECTED, PullStatus.MERGED):
        _unlearn(tx, pull)
    elif pull.status != PullStatus.OPEN:
        return
    pull.status, pull.merged_sha, pull.merging = status, merged_sha, False
    text = Catalog(settings.language)
    about = {"name": pull.name, "title": one_line(pull.title, 150), "url": pull.url}
    summary = text(f"releases.ended_{status}", **about, sha=pull.head_sha[:7])
    if card := cards.live(tx, pull):
        as_approved = card.status == ApprovalStatus.APPROVED and cards.shown_on(card) == pull.shown
        used = as_approved and status == PullStatus.MERGED
        ending = ApprovalStatus.USED if used else ApprovalStatus.VOID
        approvals.settle(tx, card, ending, text(f"releases.card_{status}"))
    tx.add(
        Reflection(
            pull_request_id=pull.id,
            improvement_id=pull.improvement_id,
            repo_id=pull.repo_id,
            outcome=status,
            summary=summary.splitlines()[0],
            lessons=_lessons(text, pull),
        )
    )
    audit(tx, BOT, f"pull.{status}", pull.name, sha=pull.head_sha, base=pull.base_branch)
    outbox.notify_owners(tx, settings, summary, topic=f"pull:{pull.id}:{status}")
    if pull.improvement_id:
        enqueue(tx, ENDED, {"pull_id": pull.id})
        enqueue(tx, COUNT, {"pull_id": pull.id})
    if status == PullStatus.MERGED and pull.repo.lower() == settings.own_repository.lower():
        enqueue(tx, OWN_MERGE, {"pull_id": pull.id})


def reopen(tx: Tx, pull: PullRequest) -> None:
    """For one that GitHub shows as open or merged. If we saw it closed, that taught nothing.

    A closed one with no reflection was replaced, and its record is closed before it is.
    """
    if pull.status == PullStatus.CLOSED and _unlearn(tx, pull):
        pull.status, pull.rejected = PullStatus.OPEN, False
        audit(tx, BOT, "pull.reopened", pull.name)
        if pull.improvement_id:
            enqueue(tx, ENDED, {"pull_id": pull.id})


def _unlearn(tx: Tx, pull: PullRequest) -> bool:
    """Whether it had a reflection."""
    lessons = delete(Reflection).filter_by(pull_request_id=pull.id).returning(Reflection.id)
    return bool(tx.scalars(lessons).all())


def replace(tx: Tx, settings: Settings, pull_id: int, by: int) -> bool:
    """Another takes its place. Nobody turned it down, so it leaves no reflection.

    False if an owner has approved it, as it may be merging.
    """
    if (pull := tx.require(PullRequest, pull_id)).status != PullStatus.OPEN:
        return pull.status == PullStatus.CLOSED
    if card := cards.live(tx, pull):
        if card.status == ApprovalStatus.APPROVED:
            return False
        detail = Catalog(settings.language)("releases.replaced_by", number=by)
        approvals.settle(tx, card, ApprovalStatus.VOID, detail)
    pull.status = PullStatus.CLOSED
    audit(tx, BOT, "pull.closed", pull.name, replaced_by=by)
    return True


def _lessons(text: Catalog, pull: PullRequest) -> str:
    """Only facts and maintainers' own words, so that a model cannot write to its future prompts."""
    key = "releases.lesson_merged" if pull.status == PullStatus.MERGED else "releases.lesson_not"
    size = {"files": pull.files, "added": pull.additions, "removed": pull.deletions}
    said = [f"- {one_line(words)}" for words in pull.corrections]
    heading = text(key, number=pull.number, title=one_line(pull.title, 100), **size)
    return "\n".join([heading, text("releases.lesson_said"), *said]) if said else heading


def lessons(tx: Tx, repo_id: int) -> list[str]:
    """The latest of a repository. Those with a maintainer's words in them come first."""
    found = select(Reflection.lessons).filter_by(repo_id=repo_id)
    order = (Reflection.lessons.contains("\n").desc(), Reflection.id.desc())
    return list(tx.scalars(found.order_by(*order).limit(LESSONS_SHOWN)))
