"""Git trees as values. Files exist on disk only while a container or a merge needs them."""

import os
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from gugabobo.errors import Refusal
from gugabobo.sandbox.files import disarm, hand_over, scratch, to_the_end
from gugabobo.sandbox.git import Git, GitError

LARGEST_FILE_READ = 5_000_000
MOST_BYTES_CHANGED = 50_000_000


@dataclass(frozen=True)
class Checkout:
    folder: Path
    git: Git

    async def snapshot(self) -> str:
        """The tree that the folder now holds. No container may still be running in it."""
        await to_the_end(disarm, self.folder)
        changed = await self.git.paths("ls-files", "--modified", "--others", "--exclude-standard")
        if await to_the_end(self._size, changed) > MOST_BYTES_CHANGED:
            raise Refusal("sandbox.too_much_written", megabytes=MOST_BYTES_CHANGED // 1_000_000)
        try:
            await self.git.run("add", "--all")
        except GitError as error:
            raise Refusal("sandbox.unusable_files", detail=error) from error
        return await self.git.line("write-tree")

    def _size(self, paths: Sequence[str]) -> int:
        files = [self.folder / path for path in paths]
        return sum(file.lstat().st_size for file in files if os.path.lexists(file))


class Trees:
    def __init__(self, git: Git) -> None:
        self.git = git

    async def listing(self, tree: str) -> dict[str, str]:
        """Each file's path and blob id."""
        rows = (row.split("\t", 1) for row in await self.git.paths("ls-tree", "-r", tree))
        return {path: about.split()[2] for about, path in rows if " blob " in about}

    async def read(self, tree: str, path: str) -> str | None:
        if "\n" in path or "\0" in path or path.startswith(("./", "../")):
            return None
        name = os.fsencode(f"{tree}:{path}\n")
        about = await self.git.run("cat-file", "--batch-check", stdin=name)
        if about.endswith(b" missing\n") or b" blob " not in about:
            return None
        blob, _, size = about.decode().split()
        if int(size) > LARGEST_FILE_READ:
            raise Refusal("sandbox.file_too_large", path=path, megabytes=LARGEST_FILE_READ // 10**6)
        return (await self.git.run("cat-file", "blob", blob)).decode("utf-8-sig", errors="replace")

    async def patched(self, tree: str, patch: str) -> str:
        async with self._index(tree) as git:
            try:
                options = ("--cached", "--whitespace=nowarn")
                await git.run("apply", *options, stdin=patch.encode())
            except GitError as error:
                raise Refusal("sandbox.patch_misfits", detail=error) from error
            return await git.line("write-tree")

    async def with_paths_of(self, tree: str, other: str, paths: Sequence[str]) -> str:
        """`tree`, with these paths as `other` has them."""
        async with self._index(tree) as git:
            rows = await git.paths("ls-tree", "-r", other)
            wanted = set(paths)
            chosen = "".join(f"{row}\0" for row in rows if row.split("\t", 1)[1] in wanted)
            await git.run("update-index", "-z", "--index-info", stdin=os.fsencode(chosen))
            return await git.line("write-tree")

    @asynccontextmanager
    async def checkout(self, tree: str, over: Path | None = None) -> AsyncIterator[Checkout]:
        """A folder with no `.git`, ready to mount. It starts as a copy of `over`."""
        async with self._index(tree) as indexed:
            assert indexed.index
            (folder := indexed.index.with_name("files")).mkdir()
            if over:
                await to_the_end(
                    lambda: shutil.copytree(over, folder, symlinks=True, dirs_exist_ok=True)
                )
            git = Git(indexed.directory, folder, indexed.index)
            await git.run("checkout-index", "--all", "--force")
            await to_the_end(hand_over, folder)
            await git.run("update-index", "-q", "--refresh")
            yield Checkout(folder, git)

    @asynccontextmanager
    async def _index(self, tree: str) -> AsyncIterator[Git]:
        async with scratch(self.git.directory.parent, "tree-") as folder:
            git = Git(self.git.directory, index=folder / "index")
            await git.run("read-tree", tree)
            yield git
