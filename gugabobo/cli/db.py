from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command, without_database
from gugabobo.cli.terminal import confirm, say
from gugabobo.db.dialects import SQLite
from gugabobo.errors import Refusal
from gugabobo.ops import backups
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@without_database
async def path(services: Services) -> None:
    dialect = services.db.dialect
    if isinstance(dialect, SQLite):
        return say(str(dialect.path.absolute()))
    return say(str(dialect.engine.url.set(drivername="postgresql", query={})))


@app.command()
@without_database
async def backup(
    services: Services,
    file: Annotated[Path | None, typer.Argument()] = None,
) -> None:
    say(str(backups.back_up(services, file)))


@app.command()
@without_database
async def restore(
    services: Services,
    file: Path,
    yes: Annotated[bool, typer.Option("--yes")] = False,
) -> None:
    if not yes and file.exists():
        confirm(services.text, services.text("db.confirm_restore", path=file))
    aside = backups.restore(services, OPERATOR, file)
    say(services.text("db.restored", path=file))
    if aside:
        say(services.text("db.kept", path=aside))


@app.command()
@command
async def copy(
    services: Services,
    url: str,
) -> None:
    try:
        say(services.text("db.copied", rows=backups.copy_to(services, url)))
    except Refusal as refusal:
        if refusal.key == "db.bad_url":
            raise Refusal("db.bad_target") from None
        raise
