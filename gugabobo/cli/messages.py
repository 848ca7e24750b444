from typing import Annotated

import typer

from gugabobo.chat.memory import archive, history, index, search
from gugabobo.cli.support import AsJson, Limit, command, confirm, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
COLUMNS = ("id", "created_at", "conversation_id", "role", "name", "content")
_NAMED = "Like qq:user:123 or telegram:group:-456. `messages conversations` lists them."
_option = typer.Option("--conversation", "--conversation-id", "-c", help=_NAMED)
Only = Annotated[str | None, _option]


@app.command("list")
@command
async def list_(
    services: Services, conversation: Only = None, limit: Limit = 20, as_json: AsJson = False
) -> None:
    """The latest messages, newest first."""
    rows = await services.db.read(history.recent, conversation, limit)
    show_list(services, rows, COLUMNS, as_json)


@app.command()
@command
async def conversations(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
    """The conversations, the most lately active first."""
    rows = await services.db.read(history.conversations, limit)
    show_list(services, rows, ("id", "messages", "updated_at"), as_json)


@app.command("search")
@command
async def search_(
    services: Services,
    words: list[str],
    conversation: Only = None,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """The messages that best match, in one conversation or in all."""
    text = " ".join(words)
    if conversation:
        rows = await services.db.read(search.messages, conversation, text, limit)
    else:
        rows = await services.db.read(search.everywhere, OPERATOR, text, limit)
    show_list(services, rows, COLUMNS, as_json)


@app.command()
@command
async def export(
    services: Services,
    file: Annotated[
        typer.FileBinaryWrite, typer.Argument(help="Without one, standard output.", atomic=True)
    ] = "-",  # type: ignore[assignment]
    conversation: Only = None,
) -> None:
    """Write messages as JSON Lines."""
    for line in archive.export(services.db, services.settings, conversation):
        file.write(f"{line}\n".encode())
    file.flush()


@app.command("import")
@command
async def import_(
    services: Services,
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="JSON Lines, or - for stdin.")],
) -> None:
    """Add messages from a file: all of them or, if a line is bad, none. Repeats are skipped."""
    lines = archive.parse(services.settings, file.read().splitlines())
    added = await services.db.write(archive.store, services.settings, OPERATOR, lines)
    index.clear_backlog(services.db)
    say(services.text("memory.imported", added=added, skipped=len(lines) - added))


@app.command()
@command
async def clear(
    services: Services,
    conversation: Annotated[str, typer.Argument(help=_NAMED)],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a conversation's messages and summary for good. Its memories stay."""
    if not yes:
        confirm(services.text("memory.clear_confirm", conversation=conversation))
    count = await services.db.write(history.clear, OPERATOR, conversation)
    say(services.text("memory.cleared", count=count))
