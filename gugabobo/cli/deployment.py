import sys
from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command, refusals, without_database
from gugabobo.cli.terminal import AsJson, Limit, say, show, show_list
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.ops import backups, watchdog
from gugabobo.ops.deployment import records, source
from gugabobo.ops.deployment.tables import DeploymentStatus
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
FIELDS = ("id", "state", "environment", "target_revision", "deployed_revision", "detail")


@app.command("list")
@command
async def list_records(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    columns = ("id", "state", "target_revision", "pull_request_id", "updated_at", "detail")
    show_list(services, await services.db.read(records.recent, limit), columns, as_json)


@app.command("record-current")
@command
async def record_current(services: Services, as_json: AsJson = False) -> None:
    show(services, await records.record_current(services, OPERATOR), FIELDS, as_json)


@app.command()
@command
async def report(
    services: Services,
    status: Annotated[DeploymentStatus, typer.Argument(case_sensitive=False)],
    revision: str,
    detail: str = "",
    as_json: AsJson = False,
) -> None:
    record = await records.report(services, OPERATOR, status, revision, detail)
    show(services, record, FIELDS, as_json)


@app.command()
def run(
    root: Path = Path("/opt/gugabobo"),
    retry: Annotated[bool, typer.Option("--retry")] = False,
) -> None:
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


@app.command(hidden=True)
@without_database
async def alarm(services: Services, revision: str) -> None:
    notice = services.text("deployment.alarm", revision=revision[:7])
    await watchdog.tell_directly(services, notice, set())
