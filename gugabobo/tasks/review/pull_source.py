"""A pull request as the source of a change."""

import asyncio
import re
import zipfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gugabobo.errors import Refusal
from gugabobo.github import Rejected, Repo, Unavailable, models
from gugabobo.tasks.review.diff import ChangedFile
from gugabobo.tasks.review.prompts import GUIDANCE_FILES
from gugabobo.tasks.review.source import LARGEST_FILE, Change, Tree, as_text, read_from

FETCHED_SINGLY = 25
"""For more files than this, one download of the whole commit costs less."""
MOST_DOWNLOADED = 100_000_000
MOST_UNPACKED = 300_000_000
MOST_ISSUES = 3
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_CLOSES = (
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:{0}#|\S*/{0}/issues/|#)(\d{{1,9}})"
)


class Moved(Refusal):
    def __init__(self) -> None:
        super().__init__("review.moved")


class Archive:
    """GitHub's zip of a commit. Its one top folder is no part of any path."""

    def __init__(self, file: Path) -> None:
        self._zip = zipfile.ZipFile(file)
        self._entries = {
            entry.filename.partition("/")[2]: entry
            for entry in self._zip.infolist()
            if not entry.is_dir() and entry.file_size <= LARGEST_FILE
        }
        self.size = sum(entry.file_size for entry in self._entries.values())

    def paths(self) -> Collection[str]:
        return self._entries

    def read(self, path: str) -> str | None:
        return as_text(self._zip.read(entry)) if (entry := self._entries.get(path)) else None


class PullSource:
    def __init__(self, repo: Repo, pull: models.Pull, redact: Callable[[str], str]) -> None:
        self._repo = repo
        self._pull = pull
        self._redact = redact
        self._base: dict[str, str] | None = None
        self._downloading = asyncio.Lock()
        self._downloaded = False
        self._archive: Archive | None = None

    async def change(self) -> Change:
        pull = self._pull
        listed, issues, base = await asyncio.gather(
            self._repo.files(pull.number), self._issues(), self.base_paths()
        )
        if (await self._repo.pull(pull.number)).head_sha != pull.head_sha:
            raise Moved
        files = await asyncio.to_thread(lambda: [self._file(file, base) for file in listed])
        unlisted = max((pull.changed_files or 0) - len(files), 0)
        return Change(pull.title, pull.body, files, issues, unlisted)

    def _file(self, file: models.ChangedFile, base: Mapping[str, str]) -> ChangedFile:
        patch = file.patch
        if patch is None:
            # GitHub counts no lines in a file that it does not diff, so the content must tell.
            if file.status != "removed" and (before := base.get(file.previous_path or file.path)):
                same = before == file.sha
            else:
                same = file.status in ("renamed", "copied", "changed") or file.sha == EMPTY_BLOB
            patch = "" if same and not file.additions + file.deletions else None
        elif self._redact(patch) != patch:
            # Line by line, as a secret of several lines must not shift the numbers.
            patch = "\n".join(row[:1] + self._redact(row[1:]) for row in patch.split("\n"))
        return ChangedFile(file.path, file.status, patch, file.previous_path, blob=file.sha or "")

    async def _issues(self) -> list[str]:
        """Of this repository only: another's text could be private, and end up in the review."""
        pattern = _CLOSES.format(re.escape(self._repo.full_name))
        numbers = dict.fromkeys(re.findall(pattern, f"{self._pull.title}\n{self._pull.body}"))
        texts = []
        for number in list(numbers)[:MOST_ISSUES]:
            with suppress(Rejected):
                issue = await self._repo.issue(int(number))
                texts.append(f"#{number} {issue.title}\n{issue.body}")
        return texts

    async def base_paths(self) -> Mapping[str, str]:
        """Each with the id of its content, if that is known."""
        if self._base is None:
            tree = await self._repo.tree(self._pull.base_sha)
            unseen = (".gitattributes", *GUIDANCE_FILES) if tree.truncated else ()
            self._base = dict.fromkeys(unseen, "") | {file.path: file.sha for file in tree.files}
        return self._base

    async def read_base(self, path: str) -> str:
        return await self._text(path, self._pull.base_sha) or ""

    async def _text(self, path: str, sha: str) -> str | None:
        try:
            content = await self._repo.file(path, sha)
        except Refusal:
            return None
        return as_text(content) if content is not None and len(content) <= LARGEST_FILE else None

    async def read(self, paths: Collection[str]) -> dict[str, str]:
        tree = await self.tree() if len(paths) > FETCHED_SINGLY else self._archive
        found = await read_from(tree, paths) if tree else {}
        # An archive lacks what the repository marks `export-ignore`.
        rest = [path for path in paths if path not in found][:FETCHED_SINGLY]
        texts = await asyncio.gather(*(self._text(path, self._pull.head_sha) for path in rest))
        return found | {path: text for path, text in zip(rest, texts, strict=True) if text}

    async def tree(self) -> Tree | None:
        async with self._downloading:
            if not self._downloaded:
                with suppress(Refusal, Unavailable, zipfile.BadZipFile):
                    self._archive = await self._download()
                self._downloaded = True
        return self._archive

    async def _download(self) -> Archive | None:
        # The open file outlives its name, so that not even a crash leaves a copy on disk.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            file = Path(folder, "commit.zip")
            if not await self._repo.archive(self._pull.head_sha, file, MOST_DOWNLOADED):
                return None
            archive = await asyncio.to_thread(Archive, file)
        return archive if archive.size <= MOST_UNPACKED else None
