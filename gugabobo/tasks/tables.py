from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from gugabobo.db import Json, Stamped


class TaskKind(StrEnum):
    REVIEW = "review"
    EVALUATION = "evaluation"
    CODE = "code"  # an agent in the runner, whether or not it changes a file


class TaskStatus(StrEnum):
    WAITING = "waiting"  # for a person
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Outcome(StrEnum):
    """How a task can end, besides in its own status or that of its review or coding run."""

    REVIEWED = "reviewed"
    PROPOSED = "proposed"
    WITHDRAWN = "withdrawn"
    CLAIMED_ELSEWHERE = "claimed_elsewhere"


OPEN = (TaskStatus.WAITING, TaskStatus.QUEUED, TaskStatus.RUNNING)


class Task(Stamped):
    """One piece of work on a repository. Its model calls are charged to it."""

    __tablename__ = "tasks"
    __table_args__ = (
        Index(None, "repo", "number"),
        Index(None, "project", "id"),
        Index(None, "status", "id"),
        Index(None, "created_at"),
        # It holds all that the figures add up, so they never read a task's row.
        Index(
            "ix_tasks_figures",
            *("project", "created_at", "model", "source", "kind", "status", "reported_success"),
            *("input_tokens", "output_tokens", "cost_usd"),
        ),
        Index(None, "model", "created_at"),
        Index(None, "source", "created_at"),
    )

    kind: Mapped[TaskKind]
    repo: Mapped[str]
    """`owner/name`, as GitHub spells it."""
    number: Mapped[int | None]
    """The issue or pull request that it is about."""
    title: Mapped[str]
    source: Mapped[str]
    project: Mapped[str]
    """A project of the policy, or else the repository."""
    agent: Mapped[str] = mapped_column(default="")
    model: Mapped[str] = mapped_column(default="")
    """The model that answered."""
    status: Mapped[TaskStatus] = mapped_column(default=TaskStatus.QUEUED)
    outcome: Mapped[str] = mapped_column(default="")
    """How it ended, in one word, like `pr_open` or `checks_failed`."""
    summary: Mapped[str] = mapped_column(default="")
    """The result, or the cause of a failure."""
    reported_success: Mapped[bool | None]
    """The agent's own verdict."""
    turns: Mapped[int] = mapped_column(default=0)
    input_tokens: Mapped[int] = mapped_column(default=0)
    output_tokens: Mapped[int] = mapped_column(default=0)
    cost_usd: Mapped[float] = mapped_column(default=0)
    """With the tokens: the sum of its model calls when it last stopped."""
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    on_finish: Mapped[str | None]
    """A kind of job, enqueued with `task_id` on the github queue however the task ends."""

    @property
    def name(self) -> str:
        """Of what it is about: `owner/name#12`, or only the repository."""
        return item_name(self.repo, self.number)


class TaskEvent(Stamped):
    """A step that a task went through."""

    __tablename__ = "task_events"

    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    name: Mapped[str]
    detail: Mapped[Json]


class TaskAction(Stamped):
    """Something that a task did on GitHub, or was refused."""

    __tablename__ = "task_actions"

    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    action: Mapped[str]
    """`comment`, `open-issue`, `label`, `push`, `open-pr`, `review`, `approve` or `merge`."""
    refusal: Mapped[str | None]
    """Why it was not done."""
    number: Mapped[int | None]
    """The issue or pull request that it made or touched."""
    ref: Mapped[str] = mapped_column(default="")
    """A comment's or review's id, a commit, or a label."""
    url: Mapped[str] = mapped_column(default="")


class FeedbackStatus(StrEnum):
    NEW = "new"
    TRIAGED = "triaged"
    RESOLVED = "resolved"
    IGNORED = "ignored"


class Feedback(Stamped):
    __tablename__ = "feedbacks"

    source: Mapped[str]
    user_id: Mapped[str]
    content: Mapped[str]
    status: Mapped[FeedbackStatus] = mapped_column(default=FeedbackStatus.NEW)


def item_name(repo: str, number: int | None) -> str:
    """The repository alone, for work that is about no item."""
    return f"{repo}#{number}" if number else repo


def item_subject(repo: str, number: int | None) -> str:
    """What assignments, cards and triggers are stored under, so its form must not change."""
    return f"{repo.lower()}#{number}"
