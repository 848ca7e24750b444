"""The folder that root keeps: releases, the links to them, the journal and what is blocked."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from gugabobo.ops.deployment.plan import Journal
from gugabobo.plumbing import replace_file

CURRENT, GOOD, PREVIOUS = "current", "good", "previous"
"""What the service runs, what the deployer runs, and what ran before that."""


@dataclass(frozen=True)
class Layout:
    root: Path

    def release(self, revision: str) -> Path:
        return self.root / "releases" / revision

    def linked(self, link: str) -> str:
        return (self.root / link).resolve().name

    def link(self, link: str, revision: str) -> None:
        (draft := self.root / f"{link}.new").unlink(missing_ok=True)
        draft.symlink_to(self.release(revision))
        draft.replace(self.root / link)

    def blocker(self, revision: str) -> Path:
        """A file that stops a revision from being tried again."""
        (folder := self.root / "blocked").mkdir(exist_ok=True)
        return folder / revision

    def differ(self, one: str, other: str, pattern: str) -> bool:
        def files(revision: str) -> dict[Path, bytes]:
            found = filter(Path.is_file, (top := self.release(revision)).glob(pattern))
            return {path.relative_to(top): path.read_bytes() for path in found}

        return files(one) != files(other)

    def journal(self) -> Journal | None:
        path = self.root / "journal.json"
        return Journal.model_validate_json(path.read_bytes()) if path.exists() else None

    def write(self, journal: Journal) -> None:
        replace_file(self.root / "journal.json", journal.model_dump_json())

    def tidy(self) -> None:
        kept = set(map(self.linked, (CURRENT, GOOD, PREVIOUS)))
        for folder in self.root.glob("releases/*"):
            if folder.name not in kept:
                shutil.rmtree(folder)
        (self.root / "journal.json").unlink()
