import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, say, show_list
from gugabobo.locales import terms
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks import feedback
from gugabobo.tasks.tables import FeedbackStatus

app = typer.Typer()


@app.command()
@command
async def add(services: Services, content: str) -> None:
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
    rows = await services.db.read(feedback.recent, limit, status)
    show_list(services, rows, ("id", "status", "source", "created_at", "content"), as_json)


async def _mark(services: Services, feedback_id: int, status: FeedbackStatus) -> None:
    await services.db.write(feedback.mark, OPERATOR, feedback_id, status)
    word = terms.word(services.text, status)
    say(services.text("tasks.feedback_marked", id=feedback_id, status=word))


@app.command()
@command
async def resolve(services: Services, feedback_id: int) -> None:
    await _mark(services, feedback_id, FeedbackStatus.RESOLVED)


@app.command()
@command
async def ignore(services: Services, feedback_id: int) -> None:
    await _mark(services, feedback_id, FeedbackStatus.IGNORED)


@app.command()
@command
async def reopen(services: Services, feedback_id: int) -> None:
    await _mark(services, feedback_id, FeedbackStatus.NEW)
