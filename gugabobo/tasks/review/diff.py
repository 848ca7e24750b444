"""A file's patch as numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)")
ADDED, REMOVED, KEPT = "+", "-", " "
UNREADABLE = "\ufffd"
"""What the bytes of another encoding, such as GBK, become."""


class Line(NamedTuple):
    """On the side where a line does not exist, it has the number of the next line there."""

    sign: str
    old: int
    new: int
    text: str

    @property
    def number(self) -> int:
        return self.old if self.sign == REMOVED else self.new


@dataclass(frozen=True)
class Hunk:
    heading: str
    """Git's guess at the enclosing definition."""
    lines: list[Line]


def split_lines(text: str) -> list[str]:
    """As git counts them: `str.splitlines` would also break at form feeds and the like."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def rows(patch: str) -> Iterator[Line | str]:
    """Each row of one file's patch. Headers, and git's notes, stay text."""
    old, new, in_hunk = 0, 0, False
    for row in split_lines(patch):
        if header := _HUNK_HEADER.match(row):
            old, new, in_hunk = int(header[1]), int(header[2]), True
            yield row
        elif in_hunk and (sign := row[:1] or KEPT) in (ADDED, REMOVED, KEPT):
            yield Line(sign, old, new, row[1:])
            old += sign != ADDED
            new += sign != REMOVED
        else:
            yield row


def parse(patch: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    for row in rows(patch):
        if isinstance(row, Line):
            hunks[-1].lines.append(row)
        elif header := _HUNK_HEADER.match(row):
            hunks.append(Hunk(header[3], []))
    return hunks


@dataclass(frozen=True)
class ChangedFile:
    path: str
    status: str
    """GitHub's word: `added`, `removed`, `modified`, `renamed`, and so on."""
    patch: str | None
    """From the first `@@`. Empty if no line changed; None if the source would not give it."""
    previous_path: str | None = None
    binary: bool = False
    blob: str = ""
    """The id of its content, by which a file with no patch is known to be as it was."""

    @cached_property
    def hunks(self) -> list[Hunk]:
        return parse(self.patch or "")

    def lines(self) -> Iterator[Line]:
        return (line for hunk in self.hunks for line in hunk.lines)

    def span(self, first: int, last: int, *, removed: bool) -> list[Line]:
        """These lines if one hunk holds them all, which GitHub demands of a comment's anchor."""
        for hunk in self.hunks:
            side = (line for line in hunk.lines if (line.sign == REMOVED) == removed)
            found = [line for line in side if first <= line.number <= last]
            if found:
                return found if len(found) == last - first + 1 else []
        return []

    def locate(self, text: str, near: int, *, removed: bool) -> int | None:
        """Where a line that was once at `near` stands now."""
        side = (line for line in self.lines() if (line.sign == REMOVED) == removed)
        numbers = (line.number for line in side if line.text.strip() == text)
        return min(numbers, key=lambda number: abs(number - near), default=None)
