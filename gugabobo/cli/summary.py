from typing import Annotated

import typer

from gugabobo.chat.memory import summaries
from gugabobo.cli.support import AsJson, Limit, command, print_json, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
Named = Annotated[str, typer.Argument(help="Like qq:user:123 or telegram:group:-456.")]


@app.command("list")
@command
async def list_(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    """The latest summaries."""
    rows = await services.db.read(summaries.recent, limit)
    show_list(services, rows, ("conversation_id", "updated_at", "summary"), as_json)


@app.command()
@command
async def show(services: Services, conversation: Named, as_json: AsJson = False) -> None:
    """A conversation's summary."""
    found = await services.db.read(summaries.get, conversation)
    return print_json(found) if as_json else say(found["summary"])


@app.command("set")
@command
async def set_(services: Services, conversation: Named, summary: str) -> None:
    """Replace a conversation's summary. The next one builds on it."""
    await services.db.write(summaries.put, services.settings, OPERATOR, conversation, summary)
    say(services.text("memory.summary_set", conversation=conversation))


@app.command()
@command
async def delete(services: Services, conversation: Named) -> None:
    """Delete a conversation's summary. Its messages stay."""
    await services.db.write(summaries.remove, OPERATOR, conversation)
    say(services.text("memory.summary_deleted", conversation=conversation))
