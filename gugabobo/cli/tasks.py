import typer

from gugabobo.cli.support import AsJson, Limit, command, say, show, show_list
from gugabobo.services import Services
from gugabobo.tasks import records, transcripts

app = typer.Typer()


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    """The latest reviews, evaluations and coding runs."""
    rows = await services.db.read(records.recent, limit)
    columns = ("id", "kind", "repo", "number", "status", "outcome", "cost_usd", "title")
    show_list(services, rows, columns, as_json)


@app.command("show")
@command
async def show_task(services: Services, task_id: int, as_json: AsJson = False) -> None:
    """One task: its steps, the actions that were taken or refused, and its files."""
    task = await services.db.read(records.detail, task_id)
    files = [str(path) for path in transcripts.files(services, task_id)]
    if as_json:
        return show(services, task | {"files": files}, as_json)
    events, actions = task.pop("events"), task.pop("actions")
    show(services, task, as_json)
    for rows, columns in (
        (events, ("created_at", "name", "detail")),
        (actions, ("action", "number", "ref", "refusal", "url")),
    ):
        if rows:
            say("")
            show_list(services, rows, columns, as_json)
    return say("\n".join(["", *files]))
