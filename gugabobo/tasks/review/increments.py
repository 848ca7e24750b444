"""What is new in a file's patch since it was last reviewed.

Patches are compared by their text and never by commits or line numbers, so a rebase, a squash or a
merge of the base branch brings nothing new by itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, takewhile

from gugabobo.tasks.review.diff import KEPT, ChangedFile, Hunk, Line, parse

WITHDRAWN = "~"
"""The sign of a line that the patch had when it was last reviewed. Its own sign follows."""
AROUND = 6
MOST_COMPARED = 4000
"""Matching is quadratic at worst. A longer stretch of differences is read again whole."""


def _common_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _edits(before: list[str], after: list[str]) -> Iterator[tuple[slice, slice]]:
    start = _common_start(before, after)
    tail = _common_start(before[start:][::-1], after[start:][::-1])
    old, new = before[start : len(before) - tail], after[start : len(after) - tail]
    if max(len(old), len(new)) > MOST_COMPARED:
        yield slice(start, start + len(old)), slice(start, start + len(new))
        return
    for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield slice(start + a, start + b), slice(start + c, start + d)


def fresh_hunks(file: ChangedFile, reviewed: str | None) -> list[Hunk]:
    if reviewed is None:
        return file.hunks
    if reviewed == file.patch:
        return []
    before = [line.sign + line.text for hunk in parse(reviewed) for line in hunk.lines]
    lines = list(file.lines())
    after = [line.sign + line.text for line in lines]
    shown: set[int] = set()
    withdrawn: defaultdict[int, list[Line]] = defaultdict(list)
    for old, new in _edits(before, after):
        if any(row[0] != KEPT for row in (*before[old], *after[new])):
            shown.update(range(new.start - AROUND, new.stop + AROUND))
            gone = (Line(WITHDRAWN, 0, 0, row) for row in before[old] if row[0] != KEPT)
            withdrawn[new.start].extend(gone)
    places = [(hunk, line) for hunk in file.hunks for line in hunk.lines]
    hunks = []
    for (wanted, _), run in groupby(range(len(lines)), lambda i: (i in shown, id(places[i][0]))):
        if wanted:
            indexes = list(run)
            window = [line for i in indexes for line in (*withdrawn[i], lines[i])]
            last = withdrawn[len(lines)] if indexes[-1] == len(lines) - 1 else []
            hunks.append(Hunk(places[indexes[0]][0].heading, window + last))
    return hunks
