"""A repository's description, people, branches and files."""

import base64
import re
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from gugabobo.github.errors import Missing, Rejected, TooLarge
from gugabobo.github.models import Commit, Repository, Tree
from gugabobo.github.verbs import Verbs, timestamp

RAW = "application/vnd.github.raw+json"
EMPTY_REPOSITORY = 409
FOLDER = re.compile(rb'\[\s*\{[^{}]*"git_url":\s*"[^"]*/git/(?:blobs|trees)/[^{}]*"_links"')


class ContentVerbs(Verbs):
    async def info(self) -> Repository:
        """Under its present name, if it was renamed."""
        return await self._one(Repository, "")

    async def permission(self, login: str) -> str:
        """admin, write, read or none."""
        path = f"{self._root}/collaborators/{quote(login, safe='')}/permission"
        try:
            return str((await self._api.get(path))["permission"])
        except Missing:
            return "none"

    async def can_write(self, login: str) -> bool:
        return await self.permission(login) in ("admin", "write")

    async def branch_sha(self, branch: str) -> str | None:
        try:
            ref = await self._api.get(f"{self._root}/git/ref/heads/{quote(branch)}")
        except Rejected as error:
            if error.status in (404, EMPTY_REPOSITORY):
                return None
            raise
        return str(ref["object"]["sha"])

    async def commit(self, ref: str) -> Commit:
        """The commit that a branch, tag or SHA names."""
        return await self._one(Commit, f"/commits/{quote(ref)}")

    async def history(
        self, ref: str | None = None, *, since: datetime | None = None, limit: int = 100
    ) -> list[Commit]:
        """Newest first."""
        query = {"sha": ref, "since": timestamp(since)}
        return await self._all(Commit, "/commits", query, limit=limit)

    async def file(self, path: str, ref: str) -> bytes | None:
        """None when there is no such file."""
        where = f"{self._root}/contents/{quote(path.strip('/'))}"
        try:
            reply = await self._api.read(where, {"ref": ref}, RAW)
        except Missing:
            return None
        # A folder comes as a JSON listing, whatever was asked for.
        return None if FOLDER.match(reply.body) else reply.body

    async def tree(self, ref: str) -> Tree:
        """Every file at a commit, symbolic links included (mode 120000)."""
        tree = await self._api.get(f"{self._root}/git/trees/{quote(ref)}", {"recursive": 1})
        files = [entry for entry in tree["tree"] if entry["type"] == "blob"]
        return Tree.model_validate({"files": files, "truncated": tree["truncated"]})

    async def archive(self, ref: str, target: Path, most_bytes: int) -> bool:
        """Saves a commit's files as a zip, inside one top folder. False if it is too large."""
        with NamedTemporaryFile(dir=target.parent, delete=False) as file:
            try:
                where = f"{self._root}/zipball/{quote(ref)}"
                await self._api.download(where, file.file, most_bytes)
                file.close()
                Path(file.name).replace(target)
            except TooLarge:
                return False
            finally:
                file.close()
                Path(file.name).unlink(missing_ok=True)
        return True

    async def create_branch(self, branch: str, sha: str) -> None:
        """`Rejected` with 422 if it exists."""
        await self._write("POST", "/git/refs", ref=f"refs/heads/{branch}", sha=sha)

    async def put_file(self, path: str, content: bytes, *, branch: str, message: str) -> str:
        """Creates or replaces a file, and returns the new commit's SHA."""
        where = f"/contents/{quote(path)}"
        try:
            old = (await self._api.get(self._root + where, {"ref": branch}))["sha"]
        except Missing:
            old = None
        encoded = base64.b64encode(content).decode()
        made = await self._write(
            "PUT", where, message=message, content=encoded, branch=branch, sha=old
        )
        return str(made["commit"]["sha"])
