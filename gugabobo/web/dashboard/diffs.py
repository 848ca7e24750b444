"""A patch as files of numbered lines."""

import re
from dataclasses import dataclass, field

from gugabobo.tasks.review import diff

_NEXT_FILE = re.compile("^(?=diff --git )", re.MULTILINE)
_KINDS = {"+": "add", "-": "del", " ": "same"}
# Drawn as they are, these would reorder or hide part of the line that is being approved.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\xad\u061c\u115f\u1160\u200b-\u200f\u2028-\u202e\u2060-\u2069\u3164"
    "\ufe00-\ufe0d\ufeff\uffa0\U000e0000-\U000e01ef]"
)


@dataclass
class File:
    name: str
    lines: list[tuple[str, int | None, str]] = field(default_factory=list)
    """The kind, number and text of each."""

    def count(self, kind: str) -> int:
        return sum(line[0] == kind for line in self.lines)


def _name(header: str) -> str:
    names = header.removeprefix("diff --git ")
    new = names[len(names) // 2 + 3 :]
    return new if names == f"a/{new} b/{new}" else names


def _visible(text: str) -> str:
    return _UNSEEN.sub(lambda char: f"‹U+{ord(char[0]):04X}›", text)


def files(patch: str) -> list[File]:
    found = []
    for part in filter(None, _NEXT_FILE.split(patch)):
        header, _, rest = part.partition("\n")
        found.append(file := File(_name(_visible(header))))
        for row in diff.rows(rest):
            if isinstance(row, diff.Line):
                file.lines.append((_KINDS[row.sign], row.number, row.sign + _visible(row.text)))
            elif row and not row.startswith(("index ", "--- ", "+++ ")):
                file.lines.append(("note", None, _visible(row)))
    return found
