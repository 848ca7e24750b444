from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Base, Json, Stamped


class RunStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    PARTIAL = "partial"  # published, with files that could not be read
    POSTPONED = "postponed"  # until there is budget, or maintenance resumes
    SUPERSEDED = "superseded"  # the pull request moved on or closed first
    FAILED = "failed"
    CANCELLED = "cancelled"


RETARGETED = "base:"
"""Starts the `request` of the review that a change of base branch brings."""
UNDER_WAY = (RunStatus.QUEUED, RunStatus.RUNNING)
REVIEWED = (RunStatus.COMPLETED, RunStatus.PARTIAL)


class CodeReviewRun(Stamped):
    __tablename__ = "code_review_runs"
    __table_args__ = (
        UniqueConstraint("repository_id", "pr_number", "head_sha", "request"),
        Index(None, "status"),
    )

    repository_id: Mapped[int]
    """GitHub's id, which survives a rename."""
    github_owner: Mapped[str]
    github_repo: Mapped[str]
    pr_number: Mapped[int]
    head_sha: Mapped[str]
    request: Mapped[str]
    """Empty for the one automatic review of a commit; otherwise, what asked for another."""
    instructions: Mapped[str]
    requested_model: Mapped[str]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    guest: Mapped[bool] = mapped_column(default=False)
    """The author has no write access, so the owners' share of the budget cannot pay."""
    job_id: Mapped[int] = mapped_column(default=0)
    status: Mapped[RunStatus] = mapped_column(default=RunStatus.QUEUED)
    attempt_count: Mapped[int] = mapped_column(default=0)
    review_id: Mapped[int | None]
    url: Mapped[str] = mapped_column(default="")
    verdict: Mapped[str] = mapped_column(default="")
    """One line."""
    findings_count: Mapped[int] = mapped_column(default=0)
    """Those that are new in this review."""
    model: Mapped[str] = mapped_column(default="")
    cost_usd: Mapped[float] = mapped_column(default=0)
    last_error: Mapped[str | None]
    finished_at: Mapped[datetime | None]

    @property
    def asked_for(self) -> bool:
        return bool(self.request) and not self.request.startswith(RETARGETED)

    @property
    def repo(self) -> str:
        return f"{self.github_owner}/{self.github_repo}"

    @property
    def pull(self) -> str:
        return f"{self.repo}#{self.pr_number}"


class SavedWork(Base):
    """What a run has paid for and not yet published.

    Only its patches and their base outlive it, until the next review or the pull request closes.
    """

    __tablename__ = "code_review_work"

    run_id: Mapped[int] = mapped_column(ForeignKey("code_review_runs.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Json]


class FindingState(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    DISMISSED = "dismissed"


class PublishedFinding(Stamped):
    __tablename__ = "code_review_findings"
    __table_args__ = (Index(None, "repository_id", "state", "pr_number"),)

    repository_id: Mapped[int]
    pr_number: Mapped[int]
    run_id: Mapped[int] = mapped_column(ForeignKey("code_review_runs.id"), index=True)
    state: Mapped[FindingState] = mapped_column(default=FindingState.OPEN)
    finding: Mapped[Json]
