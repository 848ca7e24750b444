"""The record that each search for work leaves: why it chose or skipped."""

from datetime import timedelta

from sqlalchemy import delete, select

from gugabobo.db import Json, Tx
from gugabobo.locales import Catalog
from gugabobo.tasks.projects.tables import ProjectTick, TickOutcome

KEPT = timedelta(days=90)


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
    words = text(f"projects.note_{note['reason']}", **note)
    return f"{note['source']}: {words}" if note["source"] else words
