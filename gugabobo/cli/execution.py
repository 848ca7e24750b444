from typing import Annotated

import typer

from gugabobo import executions
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, say, show_list
from gugabobo.jobs.tables import Status
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()


@app.command("list")
@command
async def list_(
    services: Services,
    status: Status | None = None,
    routine: Annotated[bool, typer.Option("--all")] = False,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    rows = await services.db.read(executions.recent, limit, status, routine=routine)
    columns = ("id", "kind", "subject", "status", "attempts", "run_at", "title", "error")
    show_list(services, rows, columns, as_json)


@app.command()
@command
async def cancel(services: Services, kind: str, number: int) -> None:
    row = await services.db.write(executions.cancel, services, OPERATOR, kind, number)
    say(services.text("jobs.cancelled", id=row.id))


@app.command()
@command
async def retry(services: Services, kind: str, number: int) -> None:
    row = await services.db.write(executions.retry, OPERATOR, kind, number)
    say(await services.db.read(executions.retried, services.text, row))
