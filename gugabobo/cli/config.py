from dataclasses import asdict

import typer

from gugabobo.cli.policy import sync
from gugabobo.cli.support import without_database
from gugabobo.cli.terminal import AsJson, print_json, say, warn
from gugabobo.ops import banner, settings_file
from gugabobo.services import Services

app = typer.Typer()
app.command()(sync)


@app.command()
@without_database
async def show(services: Services, as_json: AsJson = False) -> None:
    entries = settings_file.shown(services)
    for warning in banner.slips(services):
        warn(warning)
    if as_json:
        return print_json([asdict(entry) for entry in entries])
    return say("\n".join(f"{entry.name}={entry.value}" for entry in entries))
