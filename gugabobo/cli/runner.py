from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import say
from gugabobo.sandbox import image
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@command
async def build(
    services: Services,
    toolchains: str = "",
    base: str = "",
    pip_index: str = "",
    opencode: str = "",
    network: str = "",
    ca_bundle: Annotated[Path | None, typer.Option(exists=True, dir_okay=False)] = None,
) -> None:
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
