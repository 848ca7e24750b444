"""All that is known of one assigned task, read in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.projects import assignments
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.tables import Assignment
from gugabobo.tasks.tables import OPEN, Task, TaskAction, TaskEvent


@dataclass(frozen=True)
class Run:
    assignment: Assignment
    task: Task
    plan: Plan
    events: Sequence[TaskEvent]
    actions: Sequence[TaskAction]
    now: datetime
    branch: str

    @property
    def is_open(self) -> bool:
        return self.task.status in OPEN

    @property
    def may_quote(self) -> bool:
        """The agent's words go on GitHub only under its `comment` grant."""
        return self.plan.review or Grant.COMMENT in self.detail("claimed", "grant").split(",")

    def detail(self, event: str, key: str) -> str:
        found = (item.detail.get(key) for item in reversed(self.events) if item.name == event)
        return str(next(found, None) or "")


def read(tx: Tx, task_id: int) -> Run:
    events = select(TaskEvent).filter_by(task_id=task_id).order_by(TaskEvent.id)
    actions = select(TaskAction).filter_by(task_id=task_id).order_by(TaskAction.id)
    loaded = assignments.load(tx, task_id)
    branch = tx.scalar(select(Improvement.branch_name).filter_by(task_id=task_id)) or ""
    return Run(*loaded, tx.scalars(events).all(), tx.scalars(actions).all(), tx.now, branch)
