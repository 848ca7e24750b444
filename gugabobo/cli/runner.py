from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command, say
from gugabobo.sandbox import image
from gugabobo.services import Services

app = typer.Typer()


def _option(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=help, show_default=False)
    return option


@app.command()
@command
async def build(
    services: Services,
    toolchains: Annotated[
        str, _option("Besides Python, any of c, node, go and rust, comma-separated. Default: all.")
    ] = "",
    base: Annotated[str, _option("A Debian image to start from.")] = "",
    pip_index: Annotated[str, _option("A PyPI mirror for the coding CLIs.")] = "",
    opencode: Annotated[str, _option("Also install this version of OpenCode, from npm.")] = "",
    network: Annotated[str, _option("The network of the build, such as host.")] = "",
    ca_bundle: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="More certificates to trust.")
    ] = None,
) -> None:
    """Build the image, and try a container from it."""
    arguments = {
        "TOOLCHAINS": toolchains.lower().replace(",", " ").replace("，", " "),
        "BASE": base,
        "PIP_INDEX_URL": pip_index,
        "OPENCODE_VERSION": opencode,
    }
    given = {name: value for name, value in arguments.items() if value}
    engine = services.sandbox.engine
    await image.build(engine, given, network=network or None, ca_bundle=ca_bundle, progress=say)
    if problem := (found := await services.sandbox.diagnose()).problem:
        raise problem
    name = services.settings.runner_container_image
    say(services.text("sandbox.built", image=name, programs=", ".join(found.programs)))
