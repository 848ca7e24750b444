"""A static site of the runs. It holds what is listed here, never a copy of the database."""

import json
import shutil
from pathlib import Path

from jinja2 import Template
from sqlalchemy import func, select

from gugabobo.config import zones
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.reports import panel, periods, tally
from gugabobo.reports.figures import span
from gugabobo.reports.tables import Verdict
from gugabobo.services import Services
from gugabobo.spend.tables import DaySpend
from gugabobo.tasks.tables import Task, item_name

DATA = "gugabobo-runs.js"
FILES = panel.FILES | {name: panel.STATIC / name for name in ("export.js", "export.css")}


def snapshot(
    tx: Tx, services: Services, *, names: bool, titles: bool
) -> tuple[Json, dict[str, str]]:
    """The site's data, and the repositories that its numbers stand for."""
    zone, text = services.settings.timezone, services.text
    counts = tally.OF_TASK | {k: func.coalesce(v, 0) for k, v in tally.OF_VERDICT.items()}
    about = (Task.id, Task.created_at, Task.project, Task.model, Task.source, Task.status)
    query = select(*about, Task.repo, Task.number, Task.title, *counts.values()).outerjoin(Verdict)
    aliases: dict[str, str] = {}
    runs = []
    for run_id, at, project, model, source, status, repo, number, title, *values in tx.execute(
        query.order_by(Task.id)
    ):
        # A repository's name may be private. The name of a project in the policy is only a label.
        if not names and "/" in project:
            project = aliases.setdefault(project, text("insights.repository", n=len(aliases) + 1))
        subject = item_name(repo, number) if names else ""
        subject = services.redact(f"{subject} {title}".strip()) if titles else subject
        day = str(at.astimezone(zone).date())
        runs.append([run_id, day, project, model, source, status, subject, 1, *values])
    spans = {}
    for days in panel.SPANS:
        first, last = span(tx, zone, days)
        step = periods.step_for(first, last)
        spans[days] = {"step": step, "starts": list(map(str, periods.starts(first, last, step)))}
    data = {
        "made": f"{tx.now.astimezone(zone):%Y-%m-%d %H:%M}",
        "about": ["id", "day", "project", "model", "source", "status", "subject"],
        "counts": ["runs", *counts],
        "runs": runs,
        "spans": spans,
        "spend": {row.day: row.total_usd for row in tx.scalars(select(DaySpend))},
    }
    return data, aliases


def write(services: Services, folder: Path, data: Json) -> Path:
    text = services.text
    page = Template((panel.STATIC / "export.html").read_text("utf-8"), autoescape=True).render(
        text=text,
        panel=panel.panel(text),
        made=text("insights.made", time=data["made"], zone=zones.label(services.settings.timezone)),
        data=DATA,
    )
    index = folder / "index.html"
    try:
        taken = [name for name in (index.name, *FILES) if (folder / name).exists()]
        if taken and not (folder / DATA).exists():
            raise Refusal("reports.folder_taken", path=folder / taken[0])
        folder.mkdir(parents=True, exist_ok=True)
        # A script, since a page opened from a file may not fetch.
        script = f"const REPORT = {json.dumps(data, separators=(',', ':'))};\n"
        (folder / DATA).write_text(script, "utf-8")
        for name, source in FILES.items():
            shutil.copyfile(source, folder / name)
        index.write_text(page, "utf-8")
    except OSError as error:
        raise Refusal("reports.unwritable", path=folder, cause=error.strerror) from None
    return index
