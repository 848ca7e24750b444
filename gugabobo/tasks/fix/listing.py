"""Coding tasks as the terminal, the API and the dashboard show them."""

from sqlalchemy import select

from gugabobo.db import Json, Tx
from gugabobo.releases.tables import PullStatus
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement, RunnerStatus
from gugabobo.tasks.tables import Task


def _standing(tx: Tx, improvement: Improvement) -> Json:
    """Its pull request, proposed or revised too, whose ending then stands for its state."""
    pull = improvements.pull_of(tx, improvement)
    state: str = improvement.runner_status
    is_out = state in (RunnerStatus.PR_OPEN, RunnerStatus.PUSHED)
    if pull and is_out and pull.status != PullStatus.OPEN:
        state = pull.status
    return {"state": state, "pull_number": pull.number if pull else improvement.pr_number}


def describe(tx: Tx, improvement: Improvement) -> Json:
    task = tx.require(Task, improvement.task_id)
    bulky = ("brief", "patch", "report", "verdict")
    fields = {name: value for name, value in improvement.as_dict().items() if name not in bulky}
    fields |= _standing(tx, improvement)
    return fields | {"repo": task.repo, "title": task.title, "summary": task.summary}


def recent(tx: Tx, limit: int) -> list[Json]:
    newest = select(Improvement).order_by(Improvement.id.desc()).limit(limit)
    return [describe(tx, improvement) for improvement in tx.scalars(newest)]
