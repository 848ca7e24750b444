"""A patch as files of numbered lines."""

import re
from dataclasses import dataclass, field

_HUNK = re.compile(r"@@ -(\d{1,9})\S* \+(\d{1,9})")
_KINDS = {"+": "add", "-": "del", " ": "same"}
# Drawn as they are, these would reorder or hide part of the line that is being approved.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")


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


def files(patch: str) -> list[File]:
    found: list[File] = []
    old = new = 0
    in_hunk = False
    for raw in patch.removesuffix("\n").split("\n"):
        line = _UNSEEN.sub(lambda char: f"‹U+{ord(char[0]):04X}›", raw.removesuffix("\r"))
        if line.startswith("diff --git ") or not found:
            found.append(File(_name(line)))
            in_hunk = False
        elif hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            found[-1].lines.append(("note", None, line))
        elif in_hunk and (kind := _KINDS.get(line[:1])):
            found[-1].lines.append((kind, old if kind == "del" else new, line))
            old, new = old + (kind != "add"), new + (kind != "del")
        elif not line.startswith(("index ", "--- ", "+++ ")):
            found[-1].lines.append(("note", None, line))
    return found
