"""Pull requests and what they change."""

from typing import Literal

from gugabobo.github.errors import Rejected
from gugabobo.github.models import MOST_FILES, ChangedFile, Commit, Pull
from gugabobo.github.verbs import Verbs

DIFF = "application/vnd.github.diff"
TOO_LARGE = 406


class PullVerbs(Verbs):
    async def open_pulls(self) -> list[Pull]:
        """Oldest first."""
        return await self._all(Pull, "/pulls", {"state": "open", "direction": "asc"})

    async def pull(self, number: int) -> Pull:
        return await self._numbered(Pull, "/pulls", number, "github.no_such_pull")

    async def pull_for_branch(self, branch: str) -> Pull | None:
        """The open pull request from this repository's branch, or else its newest closed one."""
        # GitHub ignores a filter that it cannot resolve, so the answer is checked as well.
        query = {"state": "all", "head": f"{self.owner}:{branch}"}
        found = await self._all(Pull, "/pulls", query)
        ours = [pull for pull in found if pull.head_ref == branch and not pull.from_fork]
        return max(ours, key=lambda pull: (pull.is_open, pull.number), default=None)

    async def files(self, number: int) -> list[ChangedFile]:
        """Up to `MOST_FILES`, of whatever the head is by then: read the head again afterwards."""
        return await self._all(ChangedFile, f"/pulls/{number}/files", limit=MOST_FILES)

    async def commits(self, number: int) -> list[Commit]:
        """Oldest first; GitHub lists up to 250."""
        return await self._all(Commit, f"/pulls/{number}/commits")

    async def diff(self, number: int) -> str:
        """To show a person. When GitHub finds it too large, it is put together from `files`."""
        try:
            reply = await self._api.read(f"{self._root}/pulls/{number}", accept=DIFF)
        except Rejected as error:
            if error.status != TOO_LARGE:
                raise
            return "".join(_file_diff(file) for file in await self.files(number))
        return reply.body.decode(errors="replace")

    async def create_pull(self, *, head: str, base: str, title: str, body: str) -> Pull:
        made = await self._write("POST", "/pulls", head=head, base=base, title=title, body=body)
        return Pull.model_validate(made)

    async def update_pull(
        self,
        number: int,
        *,
        title: str | None = None,
        body: str | None = None,
        state: Literal["open", "closed"] | None = None,
    ) -> Pull:
        path = f"/pulls/{number}"
        changed = await self._write("PATCH", path, title=title, body=body, state=state)
        return Pull.model_validate(changed)

    async def close_pull(self, number: int) -> Pull:
        return await self.update_pull(number, state="closed")


def _file_diff(file: ChangedFile) -> str:
    old, new = f"a/{file.previous_path or file.path}", f"b/{file.path}"
    header = f"diff --git {old} {new}\n"
    if file.patch is None:
        return f"{header}Files {old} and {new} differ\n"
    old = "/dev/null" if file.status == "added" else old
    new = "/dev/null" if file.status == "removed" else new
    return f"{header}--- {old}\n+++ {new}\n{file.patch}\n"
