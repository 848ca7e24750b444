"""Real diffs: the change between two source releases of a package on PyPI."""

import subprocess
import sys
import tarfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.review.checkouts import git


@dataclass(frozen=True)
class Release:
    package: str
    old: str
    new: str
    edited: str
    """The file that the one-line follow-up commit changes."""

    def __str__(self) -> str:
        return f"{self.package} {self.old} → {self.new}"


RELEASES = (
    Release("httpcore", "1.0.5", "1.0.6", "httpcore/_models.py"),
    Release("httpx", "0.27.2", "0.28.0", "httpx/_client.py"),
    Release("django", "5.1", "5.2", "django/db/models/query.py"),
    Release("flask", "3.0.3", "3.1.0", "src/flask/app.py"),
    Release("rich", "13.7.1", "13.9.4", "rich/console.py"),
    Release("urllib3", "2.2.3", "2.3.0", "src/urllib3/connection.py"),
)


def files(scratch: Path, package: str, version: str) -> dict[str, bytes]:
    folder = scratch / "sdists" / f"{package}-{version}"
    if not any(folder.glob("*.tar.gz")):
        options = ("--quiet", "--no-deps", "--no-binary", package, "--dest", str(folder))
        pip = (sys.executable, "-m", "uv", "tool", "run", "--quiet", "pip")
        subprocess.run([*pip, "download", *options, f"{package}=={version}"], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        return {
            member.name.partition("/")[2]: content.read()
            for member in archive
            if member.isfile() and (content := archive.extractfile(member))
        }


def changed_source_lines(checkout: Path) -> Counter[str]:
    """The added and removed lines of Python files that are not blank, each with its sign."""
    marks = ("--output-indicator-new=>", "--output-indicator-old=<")
    diff = git(checkout, "diff", "--find-renames", *marks, "main", "change", "--", "*.py")
    return Counter(
        {">": "+", "<": "-"}[row[0]] + row[1:].strip()
        for row in diff.split("\n")
        if row.startswith((">", "<")) and row[1:].strip()
    )
