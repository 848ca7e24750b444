"""What is counted of a run, and the ratios of those counts. Counts add up; ratios never do."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Double, Row, case, func, type_coerce

from gugabobo.reports.tables import Verdict
from gugabobo.tasks.tables import Task, TaskKind, TaskStatus


class Tally(BaseModel):
    runs: int = 0
    done: int = 0
    failed: int = 0
    cancelled: int = 0
    agent_runs: int = 0
    """Runs of a coding agent that ended by themselves. Reviews give no verdict on themselves."""
    reported_success: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0
    agent_cost_usd: float = 0
    merged: int = 0
    unmerged: int = 0
    corrected: int = 0
    completed: int = 0
    not_planned: int = 0
    thumbs_up: int = 0
    thumbs_down: int = 0


class Ratio(BaseModel):
    value: float | None
    """None when there is no sample."""
    sample: int


RATIOS: dict[str, tuple[str, tuple[str, ...]]] = {
    "merge_rate": ("merged", ("merged", "unmerged")),
    "satisfaction": ("thumbs_up", ("thumbs_up", "thumbs_down")),
    "self_reported": ("reported_success", ("agent_runs",)),
    "override_rate": ("corrected", ("merged",)),
    "cost_per_accepted": ("agent_cost_usd", ("merged", "completed")),
}
"""The count above the line, and those that make the sample. The pages use this table too."""


_by_agent = Task.kind == TaskKind.CODE
# A proposal is done with no agent, and so has no model.
_worked = (Task.status == TaskStatus.DONE) & (Task.model != "")
_ended = _by_agent & (_worked | (Task.status == TaskStatus.FAILED))
_COUNTED = {
    "done": Task.status == TaskStatus.DONE,
    "failed": Task.status == TaskStatus.FAILED,
    "cancelled": Task.status == TaskStatus.CANCELLED,
    "agent_runs": _ended,
    "reported_success": Task.reported_success & _ended,
}
OF_TASK: dict[str, Any] = {
    **{name: case((condition, 1), else_=0) for name, condition in _COUNTED.items()},
    "input_tokens": Task.input_tokens,
    "output_tokens": Task.output_tokens,
    "cost_usd": Task.cost_usd,
    "agent_cost_usd": case((_by_agent, Task.cost_usd), else_=0.0),
}
OF_VERDICT: dict[str, Any] = {c.key: c for c in Verdict.__table__.c if c.key in Tally.model_fields}
SUMS: dict[str, Any] = {name: func.sum(value) for name, value in (OF_TASK | OF_VERDICT).items()}
SUMS |= {name: func.count().filter(condition) for name, condition in _COUNTED.items()}
"""Counting with a filter is much cheaper than adding up ones and zeros."""
SECONDS = type_coerce(Task.finished_at, Double) - type_coerce(Task.started_at, Double)


def add(rows: Sequence[Row[Any]]) -> Tally:
    if not rows:
        return Tally()
    columns = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
    return Tally(**{name: sum(filter(None, columns[name])) for name in Tally.model_fields})


def ratios(tally: Tally) -> dict[str, Ratio]:
    found = {}
    for name, (above, below) in RATIOS.items():
        sample = sum(getattr(tally, count) for count in below)
        found[name] = Ratio(value=getattr(tally, above) / sample if sample else None, sample=sample)
    return found
