import sys
from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import (
    AsJson,
    Limit,
    command,
    refusals,
    say,
    show,
    show_list,
    without_database,
)
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.ops import backups
from gugabobo.ops.deployment import records, source
from gugabobo.ops.deployment.tables import DeploymentStatus
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()


@app.command("list")
@command
async def list_records(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    """The latest deployments, and those that are waiting."""
    columns = ("id", "status", "target_revision", "pull_request_id", "updated_at", "detail")
    show_list(services, await services.db.read(records.recent, limit), columns, as_json)


@app.command("record-current")
@command
async def record_current(services: Services, as_json: AsJson = False) -> None:
    """Record the revision that is installed here as deployed."""
    show(services, await records.record_current(services, OPERATOR), as_json)


@app.command()
@command
async def report(
    services: Services,
    status: Annotated[DeploymentStatus, typer.Argument(case_sensitive=False)],
    revision: str,
    detail: str = "",
    as_json: AsJson = False,
) -> None:
    """Record how a deployment went. Owners hear of `deployed` and `failed`."""
    show(services, await records.report(services, OPERATOR, status, revision, detail), as_json)


@app.command()
def run(
    root: Annotated[Path, typer.Option(help="Holds deploy.toml.")] = Path("/opt/gugabobo"),
    retry: Annotated[bool, typer.Option("--retry", help="Even if it failed before.")] = False,
) -> None:
    """Deploy the branch's newest commit, if there is one. The timer runs this as root."""
    with refusals(Catalog("en")):
        if sys.platform == "win32":
            raise Refusal("deployment.needs_root")
        from gugabobo.ops.deployment.deployer import deploy

        if not deploy(root.resolve(), retry=retry, say=say):
            raise typer.Exit(1)


# What `run` asks of the bot's account, so that root opens neither the settings nor the database.


@app.command(hidden=True)
@command
async def offer(services: Services) -> None:
    say((await source.offer(services)).model_dump_json())


@app.command(hidden=True)
@command
async def archive(services: Services, revision: str) -> None:
    sys.stdout.buffer.write(await source.archive(services, revision))


@app.command(hidden=True)
@command
async def snapshot(services: Services, alone: bool = False) -> None:
    if alone:
        backups.require_idle(services)
    say(str(backups.back_up_automatically(services, "deployment")))


@app.command("step-back", hidden=True)
@without_database
async def step_back(services: Services) -> None:
    backups.step_back(services)
