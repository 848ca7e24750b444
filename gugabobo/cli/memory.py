from typing import Annotated

import typer

from gugabobo.chat.memory import memories
from gugabobo.cli.support import AsJson, Limit, command, print_json, say, show_list
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
_subject = typer.Option(help="A conversation like qq:user:123, or global for every conversation.")
_type = typer.Option(help="A label of your own, like preference.")
_importance = typer.Option(help="1 to 10. Among equal matches, the more important is recalled.")
COLUMNS = ("id", "subject", "memory_type", "importance", "content")


@app.command()
@command
async def add(
    services: Services,
    content: str,
    subject: Annotated[str, _subject] = memories.GLOBAL,
    memory_type: Annotated[str, _type] = memories.USUAL_TYPE,
    importance: Annotated[int, _importance] = memories.USUAL_IMPORTANCE,
    as_json: AsJson = False,
) -> None:
    """Keep a memory. With no --subject, every conversation gets to know it."""
    memory = await services.db.write(
        memories.add, services.settings, OPERATOR, subject, content, memory_type, importance
    )
    if as_json:
        return print_json(memory)
    key = "memory.kept_everywhere" if memory.subject == memories.GLOBAL else "memory.kept"
    return say(services.text(key, id=memory.id, content=memory.content))


@app.command("list")
@command
async def list_(
    services: Services,
    subject: Annotated[str | None, _subject] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """The latest memories."""
    show_list(services, await services.db.read(memories.recent, subject, limit), COLUMNS, as_json)


@app.command()
@command
async def search(
    services: Services,
    words: list[str],
    subject: Annotated[str | None, _subject] = None,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """The memories that best match. A conversation also knows the global ones."""
    rows = await services.db.read(memories.search, subject, " ".join(words), limit)
    show_list(services, rows, COLUMNS, as_json)


@app.command()
@command
async def edit(
    services: Services,
    number: int,
    content: Annotated[str | None, typer.Argument()] = None,
    memory_type: Annotated[str | None, _type] = None,
    importance: Annotated[int | None, _importance] = None,
) -> None:
    """Change a memory."""
    await services.db.write(
        memories.edit, services.settings, OPERATOR, number, content, memory_type, importance
    )
    say(services.text("memory.edited", id=number))


@app.command()
@command
async def delete(services: Services, number: int) -> None:
    """Forget a memory."""
    await services.db.write(memories.remove, OPERATOR, number)
    say(services.text("memory.deleted", id=number))
