import typer

from gugabobo.cli.support import AsJson, Limit, command, say, show, show_list
from gugabobo.services import Services
from gugabobo.tasks import records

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
async def show_(services: Services, task_id: int, as_json: AsJson = False) -> None:
    """One task, with its steps and what it did on GitHub."""
    task = await services.db.read(records.detail, task_id)
    if as_json:
        return show(services, task, as_json)
    events, actions = task.pop("events"), task.pop("actions")
    show(services, task, as_json)
    say("")
    show_list(services, events, ("created_at", "name", "detail"), as_json)
    say("")
    return show_list(services, actions, ("action", "number", "url", "refusal"), as_json)
