"""The corpus of pull requests, and how findings are scored against it.

A language model wrote the cases and their labels. In `corpus/*.toml` each file of a case is given
whole, with a diff's sign column. A bug's `at` lists the places where it may fairly be reported, as
a path and some text of a line there after the change. A case with no `bugs` is clean.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).with_name("corpus")
TOLERANCE = 1
LONGEST_RANGE = 10
"""A finding over more lines than this has not located anything."""


@dataclass(frozen=True)
class Bug:
    places: list[tuple[str, int]]
    why: str
    across_files: bool

    def is_at(self, finding: Mapping[str, Any]) -> bool:
        first = finding["line"]
        last = max(finding.get("end_line") or 0, first)
        return last - first < LONGEST_RANGE and any(
            path == finding["path"] and first - TOLERANCE <= line <= last + TOLERANCE
            for path, line in self.places
        )


@dataclass(frozen=True)
class Case:
    title: str
    before: dict[str, bytes]
    after: dict[str, bytes]
    bugs: list[Bug]


def _side(files: Mapping[str, str], without: str) -> dict[str, bytes]:
    kept = {
        path: "".join(f"{row[1:]}\n" for row in text.splitlines() if not row.startswith(without))
        for path, text in files.items()
    }
    return {path: text.encode() for path, text in kept.items() if text}


def _case(entry: Mapping[str, Any]) -> Case:
    after = _side(entry["files"], "-")

    def place(path: str, text: str) -> tuple[str, int]:
        rows = after[path].decode().splitlines()
        (line,) = (number for number, row in enumerate(rows, 1) if text in row)
        return path, line

    bugs = [
        Bug([place(*at) for at in bug["at"]], bug["why"], bug.get("across_files", False))
        for bug in entry.get("bugs", ())
    ]
    return Case(entry["title"], _side(entry["files"], "+"), after, bugs)


def load() -> list[Case]:
    files = (tomllib.loads(path.read_text("utf-8")) for path in sorted(CORPUS.glob("*.toml")))
    return [_case(entry) for file in files for entry in file["case"]]


def score(results: Iterable[tuple[Case, Sequence[Mapping[str, Any]]]]) -> dict[str, str]:
    """A second finding at a bug that was already found counts against precision."""
    bugs: list[tuple[Bug, bool]] = []
    made = 0
    quiet = []
    for case, findings in results:
        bugs += [(bug, any(map(bug.is_at, findings))) for bug in case.bugs]
        made += len(findings)
        if not case.bugs:
            quiet.append(not findings)
    hits = [found for _, found in bugs]
    across = [found for bug, found in bugs if bug.across_files]
    return {
        "precision": _share(sum(hits), made),
        "recall": _share(sum(hits), len(hits)),
        "recall across files": _share(sum(across), len(across)),
        "clean and left alone": _share(sum(quiet), len(quiet)),
    }


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}" + (f" ({part / whole:.0%})" if whole else "")
