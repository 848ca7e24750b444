"""The difference between two trees."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from gugabobo.sandbox.git import Git

LINK, SUBMODULE = "120000", "160000"
Status = Literal["added", "modified", "deleted"]
_STATUSES: dict[str, Status] = {"A": "added", "D": "deleted"}
_DIFF = ("diff-tree", "-r", "--no-renames")
_IN_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|spec|testdata)/", re.I)
_NAMED_AS_TEST = re.compile(
    r"(^|/)(tests?(_[^/]*)?\.py|conftest\.py|[^/]*(_test|_spec|\.test|\.spec)\.\w+|test\.[cm]?js)$"
)


def is_test(path: str) -> bool:
    return bool(_IN_TEST_FOLDER.search(path) or _NAMED_AS_TEST.search(path))


@dataclass(frozen=True)
class FileChange:
    path: str
    status: Status
    added: int
    removed: int
    """Lines; both are 0 for a binary file."""
    mode: str = "100644"
    old_mode: str = "100644"
    added_text: str = field(default="", repr=False)
    removed_text: str = field(default="", repr=False)


@dataclass(frozen=True)
class Change:
    patch: str = field(repr=False)
    """Clean text whatever the files hold, so it can be stored; `Workspace.apply` takes it."""
    files: tuple[FileChange, ...]

    def __bool__(self) -> bool:
        return bool(self.files)

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)


async def between(git: Git, old: str, new: str) -> Change:
    fields = (await git.run(*_DIFF, "-z", "--raw", "--numstat", old, new)).split(b"\0")[:-1]
    count = len(fields) // 3
    as_text = _sections(await git.run(*_DIFF, "--text", "--unified=0", old, new))
    listed = zip(fields[: 2 * count : 2], fields[2 * count :], as_text, strict=True)
    return Change(await _patch(git, old, new), tuple(_file(*parts) for parts in listed))


def _file(raw: bytes, counts: bytes, section: bytes) -> FileChange:
    old_mode, mode, _, _, letter = raw.decode().removeprefix(":").split()
    added, removed, path = counts.decode(errors="replace").split("\t", 2)
    hunks = "".join(
        part.decode(errors="replace").partition("\n@@")[2] for part in _split(section)
    ).split("\n")
    return FileChange(
        path,
        _STATUSES.get(letter, "modified"),
        int(added.replace("-", "0")),
        int(removed.replace("-", "0")),
        mode,
        old_mode,
        "\n".join(line[1:] for line in hunks if line.startswith("+")),
        "\n".join(line[1:] for line in hunks if line.startswith("-")),
    )


def _split(patch: bytes) -> list[bytes]:
    return re.split(rb"(?m)^(?=diff --git )", patch)[1:]


def _sections(patch: bytes) -> list[bytes]:
    """One for each file. A file that became a link comes in two parts with the same heading."""
    parts = groupby(_split(patch), key=lambda part: part.partition(b"\n")[0])
    return [b"".join(same) for _, same in parts]


def _is_clean(section: bytes) -> bool:
    return b"\0" not in section and section.decode(errors="ignore").encode() == section


async def _patch(git: Git, old: str, new: str) -> str:
    """A file in GBK or Latin-1 is text to git, so it is asked for again in binary form."""
    patch = await git.run(*_DIFF, "--binary", old, new)
    if _is_clean(patch):
        return patch.decode()
    forced = ("-c", "diff.plain.binary=true", "-c", "core.quotePath=true")
    encoded = await git.run(*forced, *_DIFF, "--binary", old, new)
    pairs = zip(_sections(patch), _sections(encoded), strict=True)
    return b"".join(text if _is_clean(text) else binary for text, binary in pairs).decode()
