"""The diff as the model reads it: numbered, inside its enclosing code, in batches of a set size."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gugabobo.tasks.review.diff import (
    ADDED,
    KEPT,
    REMOVED,
    UNREADABLE,
    ChangedFile,
    Hunk,
    Line,
    split_lines,
)
from gugabobo.tasks.review.increments import WITHDRAWN

DROPPED = "dropped: the change no longer has this diff"
REACH = 12
"""A block that opens within this many lines above a hunk is shown from its first line."""
LONGEST_CONTEXT_LINE = 300
_NOT_AN_OPENING = (")", "]", "{", "#", "//", "/*", "*")


@dataclass
class Batch:
    paths: list[str] = field(default_factory=list)
    text: str = ""


def label(path: str) -> str:
    """A file name may hold a line break, with which it could pose as something else."""
    return path if path.isprintable() else json.dumps(path)


def row(line: Line) -> str:
    return f"{'' if line.sign == WITHDRAWN else line.number} {line.sign}{line.text}"


def wants_context(file: ChangedFile, hunks: Sequence[Hunk]) -> bool:
    return file.status not in ("removed", DROPPED) and any(_first(hunk).new > 1 for hunk in hunks)


def _first(hunk: Hunk) -> Line:
    return next(line for line in hunk.lines if line.sign != WITHDRAWN)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _enclosing(hunk: Hunk, source: Sequence[str], shown_to: int) -> list[int]:
    """The lines above a hunk that open the blocks around it. Indentation tells, in any language."""
    start = min(_first(hunk).new, len(source) + 1)
    depths = [_indent(line.text) for line in hunk.lines if line.text.strip()]
    changed = (n for n, line in enumerate(hunk.lines) if line.sign != KEPT)
    depth = min(depths[: next(changed, 0) + 1], default=0)
    openings = []
    for number in range(start - 1, shown_to, -1):
        if not depth:
            break
        text = source[number - 1]
        if text.strip() and _indent(text) < depth and not text.lstrip().startswith(_NOT_AN_OPENING):
            depth = _indent(text)
            openings.append(number)
    near = min((number for number in openings if start - number <= REACH), default=start)
    return sorted({*openings, *range(near, start)})


def rows(hunks: Sequence[Hunk], content: str | None) -> Iterator[str]:
    source = split_lines(content) if content else []
    shown_to = 0
    for hunk in hunks:
        yield "@@" if source else f"@@ {hunk.heading}".rstrip()
        for number in _enclosing(hunk, source, shown_to):
            yield row(Line(KEPT, 0, number, source[number - 1][:LONGEST_CONTEXT_LINE]))
        yield from map(row, hunk.lines)
        shown_to = max((line.new for line in hunk.lines if line.sign in (KEPT, ADDED)), default=0)


def heading(file: ChangedFile) -> str:
    origin = f" from {label(file.previous_path)}" if file.previous_path else ""
    return f"## {label(file.path)} ({'; '.join([file.status + origin, *_unseen(file)])})"


def _unseen(file: ChangedFile) -> Iterator[str]:
    """What the numbered lines cannot show."""
    patch = file.patch or ""
    if UNREADABLE in patch:
        yield f"{UNREADABLE} may stand for text in an encoding other than UTF-8"
    if "\r" in patch and all(counts(file)):
        old, new = (bool(re.search(rf"(?m)^[{sign}].*\r$", patch)) for sign in (REMOVED, ADDED))
        if old != new:
            yield f"the added lines end in {'CRLF' if new else 'LF'}, unlike those removed"


def _stretches(line: str, most: int) -> Iterator[str]:
    """A long line as several, each under its number and sign."""
    yield line[:most]
    if len(line) > most:
        lead = f"{line[: line.index(' ') + 2]}…"
        step = most - len(lead)
        yield from (lead + line[start : start + step] for start in range(most, len(line), step))


def _pieces(title: str, body: Iterable[str], limit: int) -> Iterator[str]:
    """A file's text in parts that each fit a batch, cut between lines where it can be."""
    room = max(limit - len(title) - 2, 80)
    part: list[str] = []
    size = 0
    for text in (stretch for line in body for stretch in _stretches(line, room // 2)):
        if part and size + len(text) > room:
            yield "\n".join([title, *part, ""])
            part, size = [], 0
        part.append(text)
        size += len(text) + 1
    yield "\n".join([title, *part, ""])


def pack(files: Iterable[tuple[ChangedFile, Iterable[str]]], limit: int) -> list[Batch]:
    """In the order given, so that the files of a folder are read together."""
    batches: list[Batch] = []
    for file, body in files:
        for piece in _pieces(heading(file), body, limit):
            if not batches or len(batches[-1].text) + len(piece) > limit:
                batches.append(Batch())
            batches[-1].paths.append(file.path)
            batches[-1].text += piece
    return batches


def excerpt(file: ChangedFile, number: int, *, removed: bool, around: int = 25) -> str:
    """The part of a file's diff near one line."""
    near = (
        line for line in file.lines() if abs((line.old if removed else line.new) - number) <= around
    )
    shown = [row(line)[:LONGEST_CONTEXT_LINE] for line in near][: 6 * around]
    return "\n".join([heading(file), *shown])


def counts(file: ChangedFile) -> tuple[int, int]:
    patch = file.patch or ""
    return patch.count(f"\n{ADDED}"), patch.count(f"\n{REMOVED}")
