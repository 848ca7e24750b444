"""What agents have done, and why each tick chose or skipped."""

import typer

from gugabobo.cli.support import command
from gugabobo.cli.tasks import show_task
from gugabobo.cli.terminal import AsJson, Limit, cells, say, show_list, warn
from gugabobo.config.policy.base import unknown
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix.tables import RunnerStatus
from gugabobo.tasks.projects import ticks
from gugabobo.tasks.review.tables import RunStatus
from gugabobo.tasks.tables import Outcome, TaskKind, TaskStatus

app = typer.Typer()
OUTCOMES = {*TaskStatus, *RunnerStatus, *RunStatus, *Outcome, "skipped"}
COLUMNS = ("id", "created_at", "project", "source", "outcome", "turns", "cost_usd", "title")


@app.command("list")
@command
async def list_runs(
    services: Services,
    limit: Limit = 20,
    project: str | None = None,
    outcome: str | None = None,
    as_json: AsJson = False,
) -> None:
    outcome = outcome and outcome.lower()
    if outcome == "skipped":
        return await _show_ticks(services, limit, project, as_json, skips=True)
    if outcome and outcome not in OUTCOMES:
        raise unknown("policy.unknown_value", outcome, OUTCOMES)
    tasks = await services.db.read(
        records.recent, limit, project=project, outcome=outcome, without=TaskKind.EVALUATION
    )
    if project and not tasks:
        known = await services.db.read(records.projects)
        if known and project.lower() not in known:
            names = ", ".join(sorted(known))
            warn(services.text("projects.filed_under", name=project, known=names))
    rows = [task.as_dict() | {"outcome": task.outcome or task.status} for task in tasks]
    return show_list(services, rows, COLUMNS, as_json)


app.command("show")(show_task)


@app.command("ticks")
@command
async def list_ticks(
    services: Services, limit: Limit = 20, project: str | None = None, as_json: AsJson = False
) -> None:
    await _show_ticks(services, limit, project, as_json, skips=False)


async def _show_ticks(
    services: Services, limit: int, project: str | None, as_json: bool, *, skips: bool
) -> None:
    rows = await services.db.read(ticks.recent, limit, project, skips=skips)
    if as_json or not rows:
        return show_list(services, rows, (), as_json)
    for row in rows:
        say("  ".join(cells(services, row, ("created_at", "project", "outcome"))))
        for note in row.notes:
            say(f"  {ticks.explain(services.text, note)}")
    return None
