"""A git checkout as the source of a change: its tracked files against where it left a base."""

import asyncio
import os
import re
import subprocess
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from gugabobo.errors import Refusal
from gugabobo.tasks.review.diff import ChangedFile
from gugabobo.tasks.review.source import LARGEST_FILE, Change, Tree, as_text, read_from

_TRUNKS = ("main", "master", "trunk", "develop", "dev")
USUAL_BASES = ("origin/HEAD", *(place + name for name in _TRUNKS for place in ("origin/", "")))
_STATUSES = {"A": "added", "D": "removed", "R": "renamed"}
# These undo whatever the user's configuration would change in the output.
_DIFF = (
    *("-c", "diff.autoRefreshIndex=true"),
    *("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"),
    *("--find-renames", "--submodule=short", "--diff-filter=u"),
)


def _git(folder: Path, *arguments: str, failure: str = "review.git_failed") -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    except FileNotFoundError:
        raise Refusal("review.no_git") from None
    except subprocess.CalledProcessError as error:
        raise Refusal(failure, detail=os.fsdecode(error.stderr).strip()) from None
    return done.stdout.decode(errors="replace")


def _fork_point(folder: Path, base: str | None) -> str:
    for name in [base] if base else USUAL_BASES:
        try:
            return _git(folder, "merge-base", "--end-of-options", name, "HEAD").strip()
        except Refusal:
            continue
    raise Refusal("review.unknown_base", base=base) if base else Refusal("review.no_base")


def _files(names: str, patches: str) -> Iterator[ChangedFile]:
    """Names come from `--name-status -z`, which quotes nothing and has the patches' order."""
    fields = iter(names.split("\0")[:-1])
    parts = iter(re.split(r"(?m)^diff --git ", patches)[1:])
    for letter in fields:
        previous = next(fields) if letter.startswith("R") else None
        part = next(parts)
        if letter == "T":  # git shows a file that became a link as a removal and an addition
            part = next(parts)
        header, mark, rest = part.partition("\n@@")
        status = _STATUSES.get(letter[0], "modified")
        binary = "\nBinary files " in header
        yield ChangedFile(next(fields), status, mark.lstrip() + rest, previous, binary)


class WorkingTree:
    """Only what git tracks, so that the model cannot read an ignored `.env`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _tracked(self) -> dict[str, None]:
        return dict.fromkeys(_git(self._root, "ls-files", "-z").split("\0")[:-1])

    def paths(self) -> Collection[str]:
        return self._tracked

    def read(self, path: str) -> str | None:
        file = self._root / path
        if path not in self._tracked or file.resolve() != file or not file.is_file():
            return None
        return as_text(file.read_bytes()) if file.stat().st_size <= LARGEST_FILE else None


class LocalSource:
    def __init__(self, folder: Path, base: str | None) -> None:
        top = _git(folder, "rev-parse", "--show-toplevel", failure="review.no_checkout")
        self._root = Path(top.rstrip("\n")).resolve()
        self._base = _fork_point(self._root, base)
        self._tree = WorkingTree(self._root)

    async def _git(self, *arguments: str) -> str:
        return await asyncio.to_thread(_git, self._root, *arguments)

    async def tracks(self, file: Path) -> bool:
        return file.is_file() and bool(await self._git("ls-files", "--", f":(icase){file}"))

    async def untracked(self) -> list[str]:
        """Less what git ignores. A new folder is one entry."""
        others = ("--others", "--exclude-standard", "--directory", "--no-empty-directory")
        return (await self._git("ls-files", "-z", *others)).split("\0")[:-1]

    async def change(self) -> Change:
        names = await self._git(*_DIFF, "--name-status", "-z", self._base)
        patches = await self._git(*_DIFF, "--unified=3", self._base)
        log = await self._git("log", "--reverse", "--format=%B", f"{self._base}..HEAD")
        title, _, description = log.strip().partition("\n")
        return Change(title, description.strip(), list(_files(names, patches)))

    async def base_paths(self) -> Collection[str]:
        return set((await self._git("ls-tree", "-rz", "--name-only", self._base)).split("\0"))

    async def read_base(self, path: str) -> str:
        return await self._git("cat-file", "blob", f"{self._base}:{path}")

    async def read(self, paths: Collection[str]) -> dict[str, str]:
        return await read_from(self._tree, paths)

    async def tree(self) -> Tree:
        return self._tree
