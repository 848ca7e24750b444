from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Stamped
from gugabobo.releases.decision import Shown


class PullStatus(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"
    REJECTED = "rejected"  # someone else's or out of reach, so the bot has not closed it


PROPOSAL = "-proposal"
"""Ends the branch of a pull request that holds only a statement of intent."""


class PullRequest(Stamped):
    """One that the bot opened, or that an owner addressed, as it was last seen."""

    __tablename__ = "pull_requests"
    __table_args__ = (
        UniqueConstraint("repo_id", "number"),
        Index(None, "status", "number"),
        Index(None, "status", "id"),
    )

    repo_id: Mapped[int]
    repo: Mapped[str]
    number: Mapped[int]
    improvement_id: Mapped[int | None] = mapped_column(index=True)
    """Set if the bot opened it."""
    title: Mapped[str]
    url: Mapped[str]
    author: Mapped[str]
    status: Mapped[PullStatus]
    head_sha: Mapped[str]
    head_branch: Mapped[str]
    base_branch: Mapped[str]
    merged_sha: Mapped[str | None]
    files: Mapped[int]
    additions: Mapped[int]
    deletions: Mapped[int]
    checks_status: Mapped[str]
    """`success`, `pending`, `failure` or `missing`, as the merge gate sees it."""
    why: Mapped[str] = mapped_column(default="")
    changes: Mapped[str] = mapped_column(default="")
    proof: Mapped[str] = mapped_column(default="")
    flags: Mapped[list[str]] = mapped_column(default=list)
    revisions: Mapped[list[str]] = mapped_column(default=list)
    """What each of the bot's later commits did. `changes` is its first."""
    shared: Mapped[bool] = mapped_column(default=False)
    """The bot has built on a commit that someone else pushed."""
    paths: Mapped[list[str]] = mapped_column(default=list)
    protected_paths: Mapped[list[str]] = mapped_column(default=list)
    listed_for: Mapped[str] = mapped_column(default="")
    """The fingerprint at which the first few changed paths, and protected ones, were read."""
    built_sha: Mapped[str | None]
    """The bot's latest commit: the one that `changes`, `proof` and `flags` speak of."""
    cost_usd: Mapped[float] = mapped_column(default=0)
    review_verdict: Mapped[str] = mapped_column(default="")
    reviewed_sha: Mapped[str | None]
    card_after: Mapped[datetime | None]
    """Until then, a card for `built_sha` waits for the review."""
    merging: Mapped[bool] = mapped_column(default=False)
    """A merge request may be on its way to GitHub, and a change of mind cannot recall it."""
    rejected: Mapped[bool] = mapped_column(default=False)
    """An owner has said no, so it gets no more cards."""
    corrections: Mapped[list[str]] = mapped_column(default=list)
    """What people had changed, or why they said no."""

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def is_proposal(self) -> bool:
        return bool(self.improvement_id) and self.head_branch.endswith(PROPOSAL)

    @property
    def is_our_code(self) -> bool:
        """So the bot can revise and repair it."""
        return bool(self.improvement_id) and not self.is_proposal

    @property
    def subject(self) -> str:
        """Outlives a rename of the repository."""
        return f"{self.repo_id}#{self.number}"

    @property
    def is_live(self) -> bool:
        """It can still be approved or revised."""
        return self.status == PullStatus.OPEN and not self.rejected

    @property
    def can_be_reconsidered(self) -> bool:
        """It was rejected, and is not the bot's own, which a rejection closes."""
        is_open = self.status in (PullStatus.OPEN, PullStatus.REJECTED)
        return self.rejected and is_open and not self.improvement_id

    @property
    def shown(self) -> Shown:
        return Shown(self.repo_id, self.number, self.head_sha, self.base_branch)


class ReviewVerdict(Base):
    """The latest on any pull request, since an owner may address it only afterwards."""

    __tablename__ = "pull_review_verdicts"

    repo_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    sha: Mapped[str]
    verdict: Mapped[str]


class Reflection(Stamped):
    __tablename__ = "improvement_reflections"

    pull_request_id: Mapped[int] = mapped_column(ForeignKey("pull_requests.id"), index=True)
    improvement_id: Mapped[int | None]
    repo_id: Mapped[int] = mapped_column(index=True)
    outcome: Mapped[PullStatus]
    summary: Mapped[str]
    lessons: Mapped[str]
