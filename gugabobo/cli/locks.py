import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, control

app = typer.Typer()


@app.command("list")
@command
async def list_(services: Services, as_json: AsJson = False) -> None:
    held = await services.db.read(assignments.locks)
    show_list(services, held, ("project", "task_id", "agent", "since", "title"), as_json)


@app.command()
@command
async def release(services: Services, project: str) -> None:
    task_id = await services.db.write(control.release, services, OPERATOR, project)
    say(services.text("projects.released", name=project, id=task_id))
