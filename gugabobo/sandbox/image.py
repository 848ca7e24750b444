"""Builds the runner's image."""

import asyncio
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from gugabobo.config.bundled import bundled
from gugabobo.errors import Refusal
from gugabobo.sandbox.engine import Engine

if TYPE_CHECKING:
    from docker import APIClient


async def build(
    engine: Engine,
    arguments: Mapping[str, str],
    *,
    network: str | None = None,
    ca_bundle: Path | None = None,
    progress: Callable[[str], None],
) -> None:
    """`arguments` are the Dockerfile's."""
    abandoned = threading.Event()

    def run(api: "APIClient") -> None:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(bundled("runner-image"), folder, dirs_exist_ok=True)
            if ca_bundle:
                shutil.copyfile(ca_bundle, Path(folder, "certificates/bundle.pem"))
            for event in api.build(
                folder,
                tag=engine.settings.runner_container_image,
                buildargs=dict(arguments),
                network_mode=network,
                forcerm=True,
                decode=True,
            ):
                if abandoned.is_set():
                    return
                if "error" in event:
                    raise Refusal("sandbox.build_failed", detail=event["error"])
                if line := event.get("stream", "").strip():
                    progress(line)

    try:
        await asyncio.shield(engine.call(run))
    finally:
        abandoned.set()
