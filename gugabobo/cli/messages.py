import os
from typing import Annotated

import typer

from gugabobo.chat.memory import archive, history, index, search
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, confirm, say, show_list, warn
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
COLUMNS = ("id", "created_at", "conversation_id", "role", "name", "content")
Only = Annotated[str | None, typer.Option("--conversation", "--conversation-id", "-c")]


@app.command("list")
@command
async def list_(
    services: Services, conversation: Only = None, limit: Limit = 20, as_json: AsJson = False
) -> None:
    rows = await services.db.read(history.recent, conversation, limit)
    show_list(services, rows, COLUMNS, as_json)


@app.command()
@command
async def conversations(services: Services, limit: Limit = 20, as_json: AsJson = False) -> None:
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
    file: Annotated[typer.FileBinaryWrite, typer.Argument(atomic=True)] = "-",  # type: ignore[assignment]
    conversation: Only = None,
) -> None:
    os.umask(0o077)  # A new file is made at the first write, and holds private chats.
    count = 0
    for line in archive.export(services.db, services.settings, conversation):
        file.write(f"{line}\n".encode())
        count += 1
    file.flush()
    warn(services.text("memory.exported", count=count))


@app.command("import")
@command
async def import_(
    services: Services,
    file: Annotated[typer.FileBinaryRead, typer.Argument()],
) -> None:
    lines = archive.parse(services.settings, file.read().splitlines())
    added = await services.db.write(archive.store, services.settings, OPERATOR, lines)
    index.clear_backlog(services.db)
    say(services.text("memory.imported", added=added, skipped=len(lines) - added))


@app.command()
@command
async def clear(
    services: Services,
    conversation: str,
    yes: Annotated[bool, typer.Option("--yes", "-y")] = False,
) -> None:
    if not yes:
        confirm(services.text, services.text("memory.clear_confirm", conversation=conversation))
    count = await services.db.write(history.clear, OPERATOR, conversation)
    say(services.text("memory.cleared", count=count))
