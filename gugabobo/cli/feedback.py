import typer

from gugabobo.cli.support import AsJson, Limit, command, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks import feedback
from gugabobo.tasks.tables import FeedbackStatus

app = typer.Typer()


@app.command()
@command
async def add(services: Services, content: str) -> None:
    """Record a wish or a complaint."""
    row = await services.db.write(feedback.add, OPERATOR, services.redact(content))
    say(services.text("tasks.feedback_added", id=row.id))


@app.command("list")
@command
async def list_(
    services: Services,
    status: FeedbackStatus | None = None,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """The latest feedback."""
    rows = await services.db.read(feedback.recent, limit, status)
    show_list(services, rows, ("id", "status", "source", "created_at", "content"), as_json)


async def _mark(services: Services, feedback_id: int, status: FeedbackStatus) -> None:
    await services.db.write(feedback.mark, OPERATOR, feedback_id, status)
    say(services.text("tasks.feedback_marked", id=feedback_id, status=status))


@app.command()
@command
async def resolve(services: Services, feedback_id: int) -> None:
    """Mark it as dealt with."""
    await _mark(services, feedback_id, FeedbackStatus.RESOLVED)


@app.command()
@command
async def ignore(services: Services, feedback_id: int) -> None:
    """Mark it as something that will not be done."""
    await _mark(services, feedback_id, FeedbackStatus.IGNORED)


@app.command()
@command
async def reopen(services: Services, feedback_id: int) -> None:
    """Mark it as new again."""
    await _mark(services, feedback_id, FeedbackStatus.NEW)
