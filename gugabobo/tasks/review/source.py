"""What a review needs from wherever a change lives: a pull request or a local checkout."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from gugabobo.tasks.review.diff import ChangedFile

LARGEST_FILE = 1_000_000
"""Bytes. A larger file is not opened for context or search."""


@dataclass(frozen=True)
class Change:
    title: str
    description: str
    files: Sequence[ChangedFile]
    issues: Sequence[str] = ()
    """The text of each issue that it says it closes."""
    unlisted: int = 0
    """How many more files changed than the source will list."""


class Tree(Protocol):
    """Every file after the change. It blocks, so use it in a thread."""

    def paths(self) -> Collection[str]: ...

    def read(self, path: str) -> str | None:
        """None for a file that is absent, too large or not text."""


class Source(Protocol):
    async def change(self) -> Change: ...

    async def base_paths(self) -> Collection[str]: ...

    async def read_base(self, path: str) -> str:
        """A file on the base branch, which the author of the change cannot have edited."""

    async def read(self, paths: Collection[str]) -> dict[str, str]:
        """Those of these files that can be read, as they are after the change."""

    async def tree(self) -> Tree | None:
        """None if the repository is too large to fetch."""


def as_text(content: bytes) -> str | None:
    return None if b"\0" in content else content.decode(errors="replace")


async def read_from(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    return await asyncio.to_thread(
        lambda: {path: text for path in paths if (text := tree.read(path)) is not None}
    )
