"""The way in: workspaces, recovery and diagnosis."""

import re
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.sandbox.checks.running import Checker
from gugabobo.sandbox.containers import Command, Containers
from gugabobo.sandbox.engine import Engine, EngineAway, EngineError
from gugabobo.sandbox.files import hand_over, name_for, remove, scratch, to_the_end
from gugabobo.sandbox.git import Git
from gugabobo.sandbox.remotes import Origin, Remote
from gugabobo.sandbox.trees import Trees
from gugabobo.sandbox.workspace import Workspace

_PROGRAMS = ("claude", "codex", "opencode", "uv", "npm", "go", "cargo", "make", "cc")


@dataclass(frozen=True)
class Diagnosis:
    problem: Refusal | None
    programs: tuple[str, ...] = ()
    """The coding CLIs and toolchains that the image has."""


class Sandbox:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.root = (settings.sandbox_dir or settings.data_dir / "sandbox").resolve()
        self.transcripts = settings.runner_home_dir or settings.data_dir / "runs"
        """The folder under which callers keep each run's transcript."""
        self.engine = Engine(settings, install=name_for(str(self.root)))
        self._workspaces = self.root / "workspaces"

    @asynccontextmanager
    async def workspace(
        self, remote: Remote, ref: str = "HEAD", *, name: str, base: str | None = None
    ) -> AsyncIterator[Workspace]:
        """Opens a branch or a full SHA. Whatever an earlier holder of `name` left is removed.

        When `ref` is a pull request's branch, give its base branch as `base`: only code from there
        may download anything. Reading, committing and pushing need no container engine.
        """
        name = _plain(name)
        await self._remove(lambda found: found == name)
        origin = Origin(remote, self.root / "caches")
        head = trusted = await origin.fetch(ref)
        if base:
            trusted = await origin.cache.line("merge-base", head, await origin.fetch(base))
        async with scratch(self._workspaces, f"{name}.") as folder:
            await (git := Git(folder / "git")).create(borrowing=origin.cache)
            trees, containers = Trees(git), Containers(self.engine, name)
            checker = Checker(trees, containers, self.root / "dependencies" / name_for(remote.url))
            yield Workspace(origin, trees, containers, checker, head, trusted)

    async def require(self) -> None:
        """Refuses if there is no engine or no image, before anything is promised or paid for."""
        seen = self.root / "engine-seen"
        try:
            await self.engine.image_id()
        except Refusal as refusal:
            # One that has answered before is restarting, as after a reboot, and is waited for.
            if refusal.key == "sandbox.no_engine" and seen.exists():
                raise EngineAway(str(refusal)) from refusal
            raise
        self.root.mkdir(parents=True, exist_ok=True)
        seen.touch()

    async def remove_orphans(self, keep: Collection[str] = ()) -> None:
        """Removes this install's containers and workspaces, but for those named."""
        kept = {_plain(name) for name in keep}
        await self._remove(lambda found: found not in kept)

    async def diagnose(self) -> Diagnosis:
        """Starts a real container, and has it write to a mounted folder."""
        script = 'touch seen; for name; do command -v "$name" >/dev/null && echo "$name"; done'
        try:
            async with scratch(self._workspaces, "diagnosis.") as folder:
                await Git(folder / "git").line("version")
                (files := folder / "files").mkdir()
                hand_over(files)
                command = Command(["sh", "-c", script, "sh", *_PROGRAMS], files, timeout=60)
                ended = await Containers(self.engine, "diagnosis").run(command)
                if not (files / "seen").exists():
                    raise Refusal("sandbox.not_shared", folder=self.root)
        except Refusal as problem:
            return Diagnosis(problem)
        except EngineError as error:
            return Diagnosis(Refusal("sandbox.cannot_start", detail=error))
        return Diagnosis(None, tuple(ended.stdout.split()))

    async def aclose(self) -> None:
        self.engine.close()

    async def _remove(self, chosen: Callable[[str], bool]) -> None:
        with suppress(Refusal, EngineError):  # with no engine, no container is running
            await self.engine.remove_containers(chosen)
        for folder in self._workspaces.glob("*"):
            if chosen(folder.name.rpartition(".")[0]):
                await to_the_end(remove, folder)


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]", "-", name)
