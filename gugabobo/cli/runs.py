"""What agents have done, and why each tick chose or skipped."""

from typing import Annotated

import typer

from gugabobo.cli.support import AsJson, Limit, command, print_json, say, show, show_list
from gugabobo.config.policy.base import unknown
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix.tables import RunnerStatus
from gugabobo.tasks.projects import ticks, transcripts
from gugabobo.tasks.review.tables import RunStatus
from gugabobo.tasks.tables import TaskStatus

app = typer.Typer()
Project = Annotated[str | None, typer.Option(help="A project, or owner/repo.")]
Outcome = Annotated[str | None, typer.Option(help="Like done, failed, cancelled or skipped.")]
OUTCOMES = {
    *(*TaskStatus, *RunnerStatus, *RunStatus),
    *("skipped", "reviewed", "withdrawn", "claimed_elsewhere"),
}
COLUMNS = ("id", "created_at", "project", "source", "outcome", "turns", "cost_usd", "title")


@app.command("list")
@command
async def list_runs(
    services: Services,
    limit: Limit = 20,
    project: Project = None,
    outcome: Outcome = None,
    as_json: AsJson = False,
) -> None:
    """The latest runs."""
    outcome = outcome and outcome.lower()
    if outcome == "skipped":
        return await _show_ticks(services, limit, project, as_json, skips=True)
    if outcome and outcome not in OUTCOMES:
        raise unknown("policy.unknown_value", outcome, OUTCOMES)
    tasks = await services.db.read(records.recent, limit, project=project, outcome=outcome)
    rows = [task.as_dict() | {"outcome": task.outcome or task.status} for task in tasks]
    return show_list(services, rows, COLUMNS, as_json)


@app.command("show")
@command
async def show_run(services: Services, run_id: int, as_json: AsJson = False) -> None:
    """One run, with its events and the actions that were taken or refused."""
    run = await services.db.read(records.detail, run_id)
    run["files"] = [str(path) for path in transcripts.files(services, run_id)]
    if as_json:
        return print_json(run)
    events, actions, files = run.pop("events"), run.pop("actions"), run.pop("files")
    show(services, run, as_json)
    for rows, columns in (
        (events, ("created_at", "name", "detail")),
        (actions, ("action", "number", "ref", "refusal", "url")),
    ):
        if rows:
            say("")
            show_list(services, rows, columns, as_json)
    return say("\n".join(["", *files]))


@app.command("ticks")
@command
async def list_ticks(
    services: Services, limit: Limit = 20, project: Project = None, as_json: AsJson = False
) -> None:
    """Why each tick chose or skipped."""
    await _show_ticks(services, limit, project, as_json, skips=False)


async def _show_ticks(
    services: Services, limit: int, project: str | None, as_json: bool, *, skips: bool
) -> None:
    rows = await services.db.read(ticks.recent, limit, project, skips=skips)
    if as_json or not rows:
        return show_list(services, rows, (), as_json)
    for row in rows:
        at = row.created_at.astimezone(services.settings.timezone)
        say(f"{at:%Y-%m-%d %H:%M}  {row.project}  {row.outcome}")
        for note in row.notes:
            say(f"  {ticks.explain(services.text, note)}")
    return None
