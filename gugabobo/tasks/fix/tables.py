from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped

SUBJECT = "improvement:"


class PlanStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class RunnerStatus(StrEnum):
    IDLE = "idle"
    QUEUED = "queued"
    RUNNING = "running"
    CHANGES_READY = "changes_ready"
    NO_CHANGES = "no_changes"
    CHECKS_FAILED = "checks_failed"
    BLOCKED = "blocked"  # by the screening of the diff
    AWAITING_APPROVAL = "awaiting_approval"
    REFUSED = "refused"  # the grant allows no push
    PUSHED = "pushed"
    PR_OPEN = "pr_open"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Improvement(Stamped):
    """A coding task's state. Each step is saved here, so that a retry goes on from the last."""

    __tablename__ = "improvement_tasks"

    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), unique=True)
    feedback_id: Mapped[int | None] = mapped_column(ForeignKey("feedbacks.id"))
    scope: Mapped[str] = mapped_column(default="")
    risk: Mapped[str] = mapped_column(default="")
    brief: Mapped[Json]
    approval_status: Mapped[PlanStatus]
    runner_status: Mapped[RunnerStatus] = mapped_column(default=RunnerStatus.IDLE, index=True)
    ship: Mapped[bool] = mapped_column(default=True)
    """False stops the run at the diff."""
    inspected: Mapped[bool] = mapped_column(default=False)
    """A person has been shown the patch, so nothing may change it."""
    branch_name: Mapped[str]
    start_sha: Mapped[str | None]
    merged_sha: Mapped[str | None]
    """The commit of the base branch that was merged in before the agent started."""
    patch: Mapped[str | None]
    report: Mapped[Json | None]
    verdict: Mapped[Json | None]
    repairs: Mapped[int] = mapped_column(default=0)
    produced_at: Mapped[datetime | None]
    pr_number: Mapped[int | None]

    @property
    def subject(self) -> str:
        return f"{SUBJECT}{self.id}"

    def forget_work(self) -> None:
        self.start_sha = self.merged_sha = self.patch = self.report = self.verdict = None
        self.repairs, self.inspected = 0, False


class IssueStatus(StrEnum):
    QUEUED = "queued"
    NOT_WORTHWHILE = "not_worthwhile"
    BELOW_THRESHOLD = "below_threshold"
    WORTHWHILE = "worthwhile"  # and not ours to fix
    AWAITING_OWNER = "awaiting_owner"
    FIXING = "fixing"
    PUSHED = "pushed"  # the policy allows no pull request
    PR_OPEN = "pr_open"
    NO_CHANGES = "no_changes"
    FAILED = "failed"
    CANCELLED = "cancelled"


class IssueRun(Stamped):
    """The evaluation of one version of an issue."""

    __tablename__ = "github_issue_runs"
    __table_args__ = (UniqueConstraint("repo_id", "issue_number", "content_hash"),)

    repo_id: Mapped[int]
    repo: Mapped[str]
    issue_number: Mapped[int]
    title: Mapped[str]
    url: Mapped[str]
    content_hash: Mapped[str]
    """Of the title, the body and people's comments."""
    stamp: Mapped[str]
    """What the list of issues last said of it. While that holds, its comments are not read."""
    frozen_hash: Mapped[str | None]
    """Of the text that a fix was given: the issue without outsiders' comments.

    None if no fix was allowed.
    """
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    status: Mapped[IssueStatus] = mapped_column(default=IssueStatus.QUEUED)
    worthwhile: Mapped[bool | None]
    confidence: Mapped[float | None]
    rationale: Mapped[str] = mapped_column(default="")
    provider: Mapped[str] = mapped_column(default="")
    model: Mapped[str] = mapped_column(default="")
    improvement_id: Mapped[int | None] = mapped_column(index=True)
    pr_number: Mapped[int | None]
    last_error: Mapped[str | None]


class Repair(Stamped):
    """Something wrong with one of the bot's pull requests that has had its attempt."""

    __tablename__ = "repairs"
    __table_args__ = (Index(None, "pull_request_id", "cause", unique=True),)

    pull_request_id: Mapped[int] = mapped_column(ForeignKey("pull_requests.id"))
    cause: Mapped[str]
    improvement_id: Mapped[int | None]
