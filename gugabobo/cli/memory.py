from typing import Annotated

import typer

from gugabobo.chat.memory import memories
from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, Limit, print_json, say, show_list, warn
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
COLUMNS = ("id", "subject", "memory_type", "importance", "content")


def warn_if_unseen(services: Services, subject: str) -> None:
    if words := memories.warning(services.text, subject):
        warn(words)


@app.command()
@command
async def add(
    services: Services,
    content: str,
    subject: str = memories.GLOBAL,
    memory_type: str | None = None,
    importance: int | None = None,
    as_json: AsJson = False,
) -> None:
    memory = await services.db.write(
        memories.add, services.settings, OPERATOR, subject, content, memory_type, importance
    )
    warn_if_unseen(services, memory.subject)
    if as_json:
        return print_json(memory)
    key = "memory.kept_everywhere" if memory.subject == memories.GLOBAL else "memory.kept"
    return say(services.text(key, id=memory.id, content=memory.content))


@app.command("list")
@command
async def list_(
    services: Services,
    subject: str | None = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    show_list(services, await services.db.read(memories.recent, subject, limit), COLUMNS, as_json)


@app.command()
@command
async def search(
    services: Services,
    words: list[str],
    subject: str | None = None,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    rows = await services.db.read(memories.search, subject, " ".join(words), limit)
    show_list(services, rows, COLUMNS, as_json)


@app.command()
@command
async def edit(
    services: Services,
    number: int,
    content: Annotated[str | None, typer.Argument()] = None,
    memory_type: str | None = None,
    importance: int | None = None,
) -> None:
    await services.db.write(
        memories.edit, services.settings, OPERATOR, number, content, memory_type, importance
    )
    say(services.text("memory.edited", id=number))


@app.command()
@command
async def delete(services: Services, number: int) -> None:
    await services.db.write(memories.remove, OPERATOR, number)
    say(services.text("memory.deleted", id=number))
