from dataclasses import asdict

import typer

from gugabobo.cli.policy import sync
from gugabobo.cli.support import AsJson, print_json, say, without_database
from gugabobo.ops import banner, settings_file
from gugabobo.services import Services

app = typer.Typer()
app.command()(sync)


@app.command()
@without_database
async def show(services: Services, as_json: AsJson = False) -> None:
    """Print every setting as it is in force, with secrets hidden."""
    entries = settings_file.shown(services)
    for warning in banner.slips(services):
        typer.echo(warning, err=True)
    if as_json:
        return print_json([asdict(entry) for entry in entries])
    return say("\n".join(f"{entry.name}={entry.value}" for entry in entries))
