from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command, confirm, say, without_database
from gugabobo.db.dialects import SQLite
from gugabobo.ops import backups
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@without_database
async def path(services: Services) -> None:
    """Print the database's file, or its address without the password."""
    dialect = services.db.dialect
    if isinstance(dialect, SQLite):
        return say(str(dialect.path.absolute()))
    return say(str(dialect.engine.url.set(drivername="postgresql", query={})))


@app.command()
@without_database
async def backup(
    services: Services,
    file: Annotated[Path | None, typer.Argument(help="Default: in the data folder.")] = None,
) -> None:
    """Write the whole database to one file, and print its name. The bot may be running."""
    say(str(backups.back_up(services, file)))


@app.command()
@without_database
async def restore(
    services: Services,
    file: Path,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Replace the database with a backup. The bot must be stopped."""
    if not yes:
        confirm(services.text("db.confirm_restore", path=file))
    aside = backups.restore(services, OPERATOR, file)
    say(services.text("db.restored", path=file))
    if aside:
        say(services.text("db.kept", path=aside))


@app.command()
@command
async def copy(
    services: Services,
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/name")],
) -> None:
    """Copy everything to another database. The bot must be stopped."""
    say(services.text("db.copied", rows=backups.copy_to(services, url)))
