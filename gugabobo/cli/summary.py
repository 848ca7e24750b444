import typer

from gugabobo.chat.memory import summaries
from gugabobo.cli.memory import warn_if_unseen
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, print_json, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    rows = await services.db.read(summaries.recent, limit)
    show_list(services, rows, ("conversation_id", "updated_at", "summary"), as_json)


@app.command()
@command
async def show(services: Services, conversation: str, as_json: AsJson = False) -> None:
    found = await services.db.read(summaries.get, conversation)
    return print_json(found) if as_json else say(found["summary"])


@app.command("set")
@command
async def set_(services: Services, conversation: str, summary: str) -> None:
    await services.db.write(summaries.put, services.settings, OPERATOR, conversation, summary)
    warn_if_unseen(services, conversation)
    say(services.text("memory.summary_set", conversation=conversation))


@app.command()
@command
async def delete(services: Services, conversation: str) -> None:
    await services.db.write(summaries.remove, OPERATOR, conversation)
    say(services.text("memory.summary_deleted", conversation=conversation))
