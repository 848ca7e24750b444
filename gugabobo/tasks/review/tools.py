"""The model's read-only view of the files after a change. Docstrings here are sent to it."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import islice

from gugabobo.tasks.review.diff import split_lines
from gugabobo.tasks.review.source import Source, Tree
from gugabobo.untrusted import untrusted

MOST_USES = 10
MOST_LINES = 200
MOST_MATCHES = 40
LONGEST_LINE = 240
_USED_UP = "No more look-ups are allowed. Answer now."


def _masked(lines: list[str], redact: Callable[[str], str]) -> list[tuple[int, str]]:
    """With their numbers. Masked as one text, since a private key is known by its first line."""
    numbered = redact("\n".join(f"{n} {line}" for n, line in enumerate(lines, 1)))
    rows = (row.partition(" ") for row in numbered.split("\n"))
    return [(int(number), line) for number, _, line in rows if number]


def _matches(tree: Tree, text: str, folder: str, redact: Callable[[str], str]) -> Iterator[str]:
    folder = "" if folder == "." else folder.removeprefix("./").lstrip("/")
    for path in tree.paths():
        if not path.startswith(folder):
            continue
        if text in path:
            yield path
        if (content := tree.read(path)) and text in content:
            for number, line in _masked(split_lines(content), redact):
                if text in line:
                    yield f"{path}:{number} {line.strip()[:LONGEST_LINE]}"


class Lookups:
    """For one question to the model."""

    def __init__(self, source: Source, redact: Callable[[str], str]) -> None:
        self._source = source
        self._redact = redact
        self._uses = 0

    def _used_up(self) -> bool:
        self._uses += 1
        return self._uses > MOST_USES

    async def read_file(self, path: str, start_line: int = 1) -> str:
        """Up to 200 lines of a file in the repository, as it is after the change."""
        if self._used_up():
            return _USED_UP
        if (content := (await self._source.read([path])).get(path)) is None:
            return "There is no such text file, or it is too large."
        lines, start = split_lines(content), max(start_line, 1)
        masked = await asyncio.to_thread(_masked, lines[: start - 1 + MOST_LINES], self._redact)
        rows = [f"{n} {line[:LONGEST_LINE]}" for n, line in masked if n >= start]
        return untrusted(path, "\n".join([*rows, f"({len(lines)} lines in all)"]))

    async def search(self, text: str, folder: str = "") -> str:
        """File names and lines in the repository that hold this exact text."""
        if self._used_up():
            return _USED_UP
        if (tree := await self._source.tree()) is None:
            return "This repository cannot be searched. Use read_file."
        matches = islice(_matches(tree, text, folder, self._redact), MOST_MATCHES)
        found: list[str] = await asyncio.to_thread(lambda: list(matches))
        more = ["(there may be more)"] if len(found) == MOST_MATCHES else []
        listed = self._redact("\n".join([*found, *more]))
        return untrusted("the search", listed) if listed else "No match."
