"""A suite's dependencies: installed from the base through the proxy, and kept for the next run."""

import logging
import re
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.sandbox.checks import cargo, mirrors
from gugabobo.sandbox.checks.suites import DEPENDENCIES, INSTALLING, PRELUDE, Suite
from gugabobo.sandbox.containers import Command, Containers, Output
from gugabobo.sandbox.files import disarm, hand_over, locked, name_for, remove, to_the_end
from gugabobo.sandbox.relay import destinations, proxy
from gugabobo.sandbox.trees import Checkout, Trees

log = logging.getLogger(__name__)
MOST_KEPT = 4
MAYBE_IN_USE_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Installed:
    folder: Path

    @property
    def mounted(self) -> Path:
        return self.folder / "mounted"

    @property
    def left_in_tree(self) -> Path:
        """What the set-up added among the repository's files, such as `node_modules`."""
        return self.folder / "left"

    @property
    def stamp(self) -> Path:
        """Exists once it is whole."""
        return self.folder / "ready"

    @property
    def last_used(self) -> float:
        return self.stamp.stat().st_mtime if self.stamp.exists() else 0


class SetupFailed(Exception):
    def __init__(self, output: Output) -> None:
        self.output = output


@dataclass(frozen=True)
class Dependencies:
    trees: Trees
    containers: Containers
    home: Path
    """One repository's."""

    async def ensure(self, suite: Suite, base: str, blobs: Mapping[str, str]) -> Installed:
        inputs = [f"{path} {id}" for path, id in blobs.items() if re.fullmatch(suite.inputs, path)]
        image = await self.containers.engine.image_id()
        installed = Installed(self.home / name_for(image, *suite.setup, *inputs))
        async with locked(self.home):
            if not installed.stamp.exists():
                await to_the_end(self._clear, installed)
                if suite.setup:
                    await self._install(suite, base, installed)
            installed.stamp.touch()
        return installed

    def _clear(self, making: Installed) -> None:
        newest_first = sorted(map(Installed, self.home.glob("*")), key=lambda one: -one.last_used)
        for place, old in enumerate(newest_first):
            idle = old.last_used < time.time() - MAYBE_IN_USE_SECONDS
            if not old.last_used or (idle and place >= MOST_KEPT):
                old.stamp.unlink(missing_ok=True)
                remove(old.folder)
        making.mounted.mkdir(parents=True)
        making.left_in_tree.mkdir()

    async def _install(self, suite: Suite, base: str, installed: Installed) -> None:
        settings = self.containers.engine.settings
        given = mirrors.variables(settings)
        await to_the_end(cargo.configure, installed.mounted / "cargo", given)
        await to_the_end(hand_over, installed.mounted)
        async with self.trees.checkout(base) as checkout:
            command = Command(
                ["sh", "-ec", PRELUDE + "\n".join(f"{{ {c}\n}} || exit" for c in suite.setup)],
                checkout.folder,
                settings.runner_check_timeout_seconds,
                INSTALLING | given,
                mounts={DEPENDENCIES: installed.mounted},
                installing=True,
            )
            if (output := await self._run_online(command, given)).code != 0:
                raise SetupFailed(output)
            await _keep_additions(checkout, installed.left_in_tree)

    async def _run_online(self, command: Command, given: Mapping[str, str]) -> Output:
        settings = self.containers.engine.settings
        if settings.runner_setup_network:
            return await self.containers.run(
                replace(command, network=settings.runner_setup_network)
            )
        if any(re.fullmatch("(https?|all)_proxy", name, re.I) for name in given):
            raise Refusal("sandbox.proxy_needs_network")
        indexes = destinations.indexes(given.values())
        command = replace(command, loopback_mirrors=destinations.on_loopback(indexes))
        with closing(proxy.Proxy(indexes)) as way_out:
            env = {**command.env, **proxy.ENVIRONMENT}
            proxied = replace(command, env=env, port=proxy.PORT, serve=way_out.serve)
            output = await self.containers.run(proxied)
        if refused := sorted(way_out.refused):
            log.warning("A set-up was not let through to %r", refused)
            text = Catalog(settings.language)
            output.out.add("\n" + text("sandbox.setup_refused", places=", ".join(refused)))
        return output


async def _keep_additions(checkout: Checkout, kept: Path) -> None:
    def move(paths: list[str]) -> None:
        for path in paths:
            (kept / path).parent.mkdir(parents=True, exist_ok=True)
            (checkout.folder / path).rename(kept / path)

    await to_the_end(disarm, checkout.folder)
    await to_the_end(move, await checkout.git.paths("ls-files", "--others", "--directory"))
