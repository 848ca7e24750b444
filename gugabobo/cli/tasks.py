import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, print_json, say, show, show_list
from gugabobo.db import Json
from gugabobo.locales import Catalog, terms
from gugabobo.services import Services
from gugabobo.tasks import records, transcripts

app = typer.Typer()
COLUMNS = ("id", "kind", "repo", "number", "status", "outcome", "cost_usd", "title")
FIELDS = (
    *("id", "kind", "repo", "number", "title", "source", "project", "agent", "model", "status"),
    *("outcome", "summary", "turns", "input_tokens", "output_tokens", "cost_usd"),
    *("created_at", "started_at", "finished_at"),
)


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    show_list(services, await services.db.read(records.recent, limit), COLUMNS, as_json)


@app.command("show")
@command
async def show_task(services: Services, task_id: int, as_json: AsJson = False) -> None:
    task = await services.db.read(records.detail, task_id)
    files = [str(path) for path in transcripts.files(services, task_id)]
    if as_json:
        return print_json(task | {"files": files})
    print_task(services, task)
    if steps := [_step(services.text, event) for event in task["events"]]:
        say("")
        show_list(services, steps, ("created_at", "step", "detail"), as_json)
    return say("\n".join(["", *files]))


def print_task(services: Services, task: Json) -> None:
    """Its fields, and what it did on GitHub or was refused."""
    show(services, task, FIELDS, as_json=False)
    if task["actions"]:
        say("")
        columns = ("action", "number", "ref", "refusal", "url")
        show_list(services, task["actions"], columns, as_json=False)


def _step(text: Catalog, event: Json) -> Json:
    details = terms.details(text, event["detail"])
    words = " · ".join(text("cli.labelled", label=label, value=value) for label, value in details)
    return event | {"step": terms.word(text, event["name"]), "detail": words}
