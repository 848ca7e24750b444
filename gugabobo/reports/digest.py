"""What a digest says: a title, and sections of lines that chat and Slack each lay out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, func, select

from gugabobo import maintenance
from gugabobo.db import Tx
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.locales import terms
from gugabobo.plumbing import one_line
from gugabobo.reports import outcomes, tally
from gugabobo.reports.figures import Filter, figures, sums
from gugabobo.reports.tables import Fate, Signal, Verdict
from gugabobo.services import Services
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks.fix.improvements import RUN
from gugabobo.tasks.fix.issues import EVALUATE
from gugabobo.tasks.projects import ticks
from gugabobo.tasks.projects.kinds import CLAIM
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.review.runs import PULL
from gugabobo.tasks.tables import Task, TaskAction, TaskStatus, item_name

MOST_LINES = 8
LONGEST_LINE = 200
SCORED_DAYS = 30
RECENT = timedelta(days=7)
END_A_RUN = [kind.name for kind in (RUN, EVALUATE, PULL, CLAIM)]
"""When one of these jobs fails, so does its run, which is listed."""
NOT_SKIPS = ("chosen", "cleared")


class Line(BaseModel):
    text: str
    url: str = ""


class Digest(BaseModel):
    title: str
    sections: dict[str, list[Line]]

    def as_text(self) -> str:
        parts = [
            "\n".join([heading, *(f"· {line.text} {line.url}".rstrip() for line in lines)])
            for heading, lines in self.sections.items()
        ]
        return "\n\n".join([self.title, *parts])


@dataclass(frozen=True)
class Window:
    start: datetime
    end: datetime

    def holds(self, moment: Any) -> ColumnElement[bool]:
        inside: ColumnElement[bool] = (moment >= self.start) & (moment < self.end)
        return inside

    @property
    def failed_runs(self) -> ColumnElement[bool]:
        return (Task.status == TaskStatus.FAILED) & self.holds(Task.finished_at)

    @property
    def failed_jobs(self) -> ColumnElement[bool]:
        return (JobRow.status == Status.FAILED) & self.holds(JobRow.finished_at)

    def is_eventful(self, tx: Tx) -> bool:
        began = (self.holds(table.created_at) for table in (Task, ModelCall, ProjectTick))
        events = (*began, self.failed_runs, self.failed_jobs)
        return any(tx.scalar(select(1).where(event).limit(1)) for event in events)


def compose(tx: Tx, services: Services, window: Window, trouble: str = "") -> Digest:
    """`trouble` is why the outcomes could not be brought up to date."""
    text, zone = services.text, services.settings.timezone
    parts: dict[str, Iterator[str | Line]] = {
        "runs": _runs(tx, services, window),
        "skips": _skips(tx, services, window),
        "failures": _failures(tx, services, window),
        "spend": _spend(tx, services, window),
        "scores": _scores(tx, services, trouble),
        "awaiting": _awaiting(tx, window),
    }
    sections = {}
    for name, found in parts.items():
        lines = [Line(text=line) if isinstance(line, str) else line for line in found]
        if (extra := len(lines) - MOST_LINES) > 0:
            lines[MOST_LINES:] = [Line(text=text("reports.more", n=extra))]
        for line in lines:
            line.text = one_line(services.redact(line.text), LONGEST_LINE)
        if lines:
            sections[text(f"reports.{name}", days=SCORED_DAYS)] = lines
    start, end = (f"{at.astimezone(zone):%m-%d %H:%M}" for at in (window.start, window.end))
    return Digest(title=text("reports.title", start=start, end=end), sections=sections)


def _runs(tx: Tx, services: Services, window: Window) -> Iterator[str]:
    if maintenance.paused(tx, services.settings):
        yield services.text("reports.paused")
    rows = tx.execute(sums(window.start, window.end, Task.source)).all()
    yield services.text("reports.runs_line", **vars(tally.add(rows)))
    for row in sorted(rows, key=lambda row: (-row.runs, row.source)):
        source = terms.value(services.text, "source", row.source)
        yield services.text("reports.source_line", source=source, n=row.runs)


def _skips(tx: Tx, services: Services, window: Window) -> Iterator[str]:
    """Each reason of each project once, in its latest words. Faults come first."""
    counts: Counter[tuple[str, str, str]] = Counter()
    latest = {}
    looks = select(ProjectTick.project, ProjectTick.notes).order_by(ProjectTick.id)
    for project, notes in tx.execute(looks.where(window.holds(ProjectTick.created_at))):
        for note in notes:
            if note["reason"] not in NOT_SKIPS:
                counts[key := (project, note["source"], note["reason"])] += 1
                latest[key] = note
    for key in sorted(counts, key=lambda k: (k[2] != "refused", k[2] == "nothing", -counts[k])):
        yield f"{counts[key]}× {key[0]} {ticks.explain(services.text, latest[key])}"


def _failures(tx: Tx, services: Services, window: Window) -> Iterator[str]:
    for task in tx.scalars(select(Task).where(window.failed_runs).order_by(Task.id.desc())):
        about = {"id": task.id, "subject": item_name(task.repo, task.number)}
        yield services.text("reports.failed_run", **about, cause=task.summary or task.outcome)
    jobs = select(JobRow.kind, func.count(), func.max(JobRow.id)).where(window.failed_jobs)
    jobs = jobs.where(JobRow.kind.not_in(END_A_RUN))
    for kind, count, last in tx.execute(jobs.group_by(JobRow.kind).order_by(JobRow.kind)):
        word, cause = terms.value(services.text, "kind", kind), tx.get_one(JobRow, last).error
        yield services.text("reports.failed_jobs", n=count, kind=word, cause=cause or "")


def _spend(tx: Tx, services: Services, window: Window) -> Iterator[str]:
    cost = func.sum(ModelCall.cost_usd)
    used = select(ModelCall.model, cost, func.sum(ModelCall.input_tokens + ModelCall.output_tokens))
    used = used.where(window.holds(ModelCall.created_at)).group_by(ModelCall.model)
    rows = tx.execute(used.order_by(cost.desc())).all()
    total = {"usd": sum(row[1] for row in rows), "tokens": sum(row[2] for row in rows)}
    yield services.text("reports.spend_line", **total, budget=services.settings.daily_budget_usd)
    for model, usd, tokens in rows:
        yield services.text("reports.model_line", model=model, usd=usd, tokens=tokens)


def _scores(tx: Tx, services: Services, trouble: str) -> Iterator[str]:
    text = services.text
    if trouble:
        yield text("reports.stale", cause=trouble)
    for name, ratio in figures(tx, services.settings, Filter(days=SCORED_DAYS)).ratios.items():
        if ratio.value is not None:
            value = f"${ratio.value:.2f}" if name.startswith("cost") else f"{ratio.value:.0%}"
            sample = text(f"insights.{name}_sample", n=ratio.sample)
            yield text("reports.score", name=text(f"insights.{name}"), value=value, sample=sample)


def _awaiting(tx: Tx, window: Window) -> Iterator[Line]:
    """One link for each recent task that nobody has judged, with what it opened first."""
    recent = outcomes.watched().outerjoin(Verdict)
    recent = recent.where(
        Signal.next_look.is_not(None),
        Signal.readable,
        Verdict.task_id.is_(None),
        Task.status != TaskStatus.CANCELLED,
        TaskAction.url != "",
        (TaskAction.created_at >= window.end - RECENT)
        | ((TaskAction.action == "open-pr") & (Signal.fate == Fate.OPEN)),
    )
    rows = tx.execute(recent.order_by(TaskAction.id.desc()))
    listed = set()
    for task, action in sorted(rows, key=lambda row: not row[1].action.startswith("open-")):
        if task.id not in listed:
            listed.add(task.id)
            yield Line(text=f"{item_name(task.repo, action.number)} {task.title}", url=action.url)
