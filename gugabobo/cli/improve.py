import typer

from gugabobo import app as bot
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, print_json, say, show_list
from gugabobo.db import Tx
from gugabobo.locales import terms
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks.fix import improvements, listing, steering
from gugabobo.tasks.fix.tables import Improvement, RunnerStatus

app = typer.Typer()


@app.command()
@command
async def create(
    services: Services,
    feedback_id: int,
    scope: str = "",
    risk: str = "low",
) -> None:
    made = await services.db.write(
        steering.from_feedback, services, OPERATOR, feedback_id, scope, risk
    )
    say(services.text("fixes.created", id=made.id))


async def _answer(services: Services, improvement_id: int, *, approve: bool) -> None:
    row = await services.db.write(
        steering.answer, services.settings, OPERATOR, improvement_id, approve=approve
    )
    say(services.text(f"fixes.{row.approval_status}", id=row.id))


@app.command()
@command
async def approve(services: Services, improvement_id: int) -> None:
    await _answer(services, improvement_id, approve=True)


@app.command()
@command
async def reject(services: Services, improvement_id: int) -> None:
    await _answer(services, improvement_id, approve=False)


async def _report(services: Services, improvement_id: int, *, diff: bool) -> RunnerStatus:
    row = await services.db.read(Tx.require, Improvement, improvement_id)
    fields = await services.db.read(listing.describe, row)
    state = services.text(f"fixes.status_{row.runner_status}")
    if fields["state"] != row.runner_status:
        state = terms.word(services.text, fields["state"])
    say(services.text("fixes.state", id=row.id, status=row.runner_status, state=state))
    pull = await services.db.read(improvements.pull_of, row)
    patch = services.redact(row.patch or "") if diff else ""
    for part in filter(None, (fields["summary"], pull.url if pull else "", patch)):
        say(part)
    has_failed = row.runner_status == RunnerStatus.FAILED
    if has_failed and not await services.db.read(steering.why_not_run, row):
        say(services.text("fixes.try_again", id=row.id))
    return row.runner_status


async def _run(services: Services, improvement_id: int, *, ship: bool) -> None:
    job_id = await services.db.write(
        steering.run, services.settings, OPERATOR, improvement_id, ship=ship
    )
    await bot.run_here(services, job_id)
    if await _report(services, improvement_id, diff=not ship) == RunnerStatus.REFUSED:
        raise typer.Exit(1)


@app.command()
@command
async def run(services: Services, improvement_id: int) -> None:
    await _run(services, improvement_id, ship=False)


@app.command()
@command
async def ship(services: Services, improvement_id: int) -> None:
    await _run(services, improvement_id, ship=True)


@app.command()
@command
async def pr(services: Services, improvement_id: int) -> None:
    job_id = await services.db.write(steering.propose, services.settings, OPERATOR, improvement_id)
    say(((await bot.run_here(services, job_id)).result or {})["url"])
    say(services.text("fixes.only_proposed", id=improvement_id))


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    rows = await services.db.read(listing.recent, limit)
    columns = ("id", "task_id", "repo", "approval_status", "state", "pull_number", "title")
    show_list(services, rows, columns, as_json)


@app.command("show")
@command
async def show_(services: Services, improvement_id: int, as_json: AsJson = False) -> None:
    if not as_json:
        await _report(services, improvement_id, diff=True)
        return
    row = await services.db.read(Tx.require, Improvement, improvement_id)
    fields = await services.db.read(listing.describe, row)
    print_json(fields | {"patch": services.redact(row.patch or "")})
