"""The record that each search for work leaves: why it chose or skipped."""

from datetime import timedelta

from sqlalchemy import delete, select

from gugabobo.db import Json, Tx
from gugabobo.locales import Catalog, entries
from gugabobo.tasks.projects.tables import ProjectTick, TickOutcome

KEPT = timedelta(days=90)
_ALWAYS = ("source", "reason")


def record(tx: Tx, name: str, outcome: TickOutcome, notes: list[Json]) -> ProjectTick:
    tx.execute(delete(ProjectTick).where(ProjectTick.created_at < tx.now - KEPT))
    return tx.insert(ProjectTick(project=name, outcome=outcome, notes=notes, created_at=tx.now))


def recent(
    tx: Tx, limit: int, project: str | None = None, *, skips: bool = False
) -> list[ProjectTick]:
    rows = select(ProjectTick).order_by(ProjectTick.id.desc()).limit(limit)
    if project:
        rows = rows.filter_by(project=project.lower())
    if skips:
        rows = rows.where(ProjectTick.outcome != TickOutcome.PICKED)
    return list(tx.scalars(rows))


def explain(text: Catalog, note: Json) -> str:
    """A source's own reason, which has no wording, is shown as it was given."""
    if (key := f"note_{note['reason']}") in entries(text.language, "projects"):
        words = text(f"projects.{key}", **note)
    else:
        values = (f"{name}={value}" for name, value in note.items() if name not in _ALWAYS)
        words = " ".join([note["reason"], *values])
    return f"{note['source']}: {words}" if note["source"] else words
