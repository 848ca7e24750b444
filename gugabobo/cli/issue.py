import typer

from gugabobo import app as bot
from gugabobo.cli.projects import claim
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, say, show_list, warn
from gugabobo.db import Tx
from gugabobo.jobs.tables import JobRow
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks.fix import issues
from gugabobo.tasks.organisation import request_scan

app = typer.Typer()
app.command()(claim)
COLUMNS = (
    "id",
    "repo",
    "issue_number",
    "state",
    "confidence",
    "improvement_id",
    "pr_number",
    "rationale",
)


@app.command()
@command
async def scan(services: Services, as_json: AsJson = False) -> None:
    job_id = await services.db.write(request_scan, services.settings, OPERATOR, issues.SCAN)
    try:
        job = await bot.run_here(services, job_id)
    except bot.PutOff as wait:
        if not (job := await services.db.read(Tx.require, JobRow, job_id)).result:
            raise
        warn(wait.render(services.text))
    result = job.result or {}
    rows = await services.db.read(issues.queued_by, job.id)
    if not as_json:
        say(services.text("fixes.scanned", **result))
    if as_json or rows:
        show_list(services, rows, COLUMNS, as_json)
    failed = {f"{row['repo']}#{row['issue_number']}": row["last_error"] for row in rows}
    for name, problem in (result["problems"] | failed).items():
        if problem:
            (warn if as_json else say)(f"{name}: {problem}")


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    show_list(services, await services.db.read(issues.recent, limit), COLUMNS, as_json)
