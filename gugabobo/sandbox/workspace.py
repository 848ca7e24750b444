"""One piece of work on one repository."""

import logging
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from gugabobo.config.redaction import Redactor
from gugabobo.errors import Refusal
from gugabobo.plumbing import replace_file
from gugabobo.sandbox import changes
from gugabobo.sandbox.changes import Change
from gugabobo.sandbox.checks import CheckConfig, Verdict
from gugabobo.sandbox.engine import EngineError
from gugabobo.sandbox.files import preserve, to_the_end
from gugabobo.sandbox.git import GitError
from gugabobo.sandbox.remotes import Origin
from gugabobo.sandbox.runtimes import AgentRequest, AgentResult
from gugabobo.sandbox.trees import Checkout, Trees

if TYPE_CHECKING:
    from gugabobo.sandbox.checks.running import Checker
    from gugabobo.sandbox.containers import Containers

log = logging.getLogger(__name__)
UNFINISHED = "unfinished.patch"
_MARKER = re.compile("^(<{7}|>{7}) ", re.M)


@dataclass(frozen=True)
class Author:
    name: str
    email: str


class Workspace:
    """Its content is a git tree, which agents and patches move on until it is committed."""

    def __init__(
        self,
        origin: Origin,
        trees: Trees,
        containers: "Containers",
        checker: "Checker",
        head: str,
        base: str,
    ) -> None:
        self.head = head
        """The commit that was opened, or the latest one made here."""
        self.base = base
        """The trusted commit: dependencies, detected checks and "before" all come from it."""
        self._origin = origin
        self._trees = trees
        self._git = trees.git
        self._containers = containers
        self._checker = checker
        self._start = self._content = head
        self._merged: list[str] = []
        self._conflicts: list[str] = []

    async def change(self, *, whole: bool = False) -> Change:
        """What agents and patches did since `head` or the merge; `whole`: all since `base`."""
        return await changes.between(self._git, self.base if whole else self._start, self._content)

    async def apply(self, patch: str) -> None:
        if patch:
            self._content = await self._trees.patched(self._content, patch)

    async def run_agent(self, request: AgentRequest) -> AgentResult:
        """An attempt that raises, as one past its deadline does, leaves the content as it was.

        What it had edited is kept beside its transcript, for a person.
        """
        from gugabobo.sandbox.attempt import attempt

        async with self._trees.checkout(self._content) as checkout:
            try:
                result = await attempt(self._containers, checkout.folder, request)
                self._content = await checkout.snapshot()
            except EngineError:
                raise  # the container may still be writing, so git must not read its folder
            except Exception:
                if request.transcript:
                    await self._keep_unfinished(checkout, request.transcript / UNFINISHED)
                raise
            finally:
                if request.transcript and self._containers.engine.settings.runner_keep_files:
                    await to_the_end(preserve, checkout.folder, request.transcript / "files")
        return result

    async def _keep_unfinished(self, checkout: Checkout, place: Path) -> None:
        """Failing to must not hide why the attempt ended."""
        try:
            if change := await changes.between(self._git, self._start, await checkout.snapshot()):
                patch = Redactor(self._containers.engine.settings)(change.patch)
                await to_the_end(replace_file, place, patch)
        except (OSError, Refusal, GitError) as error:
            log.warning("Cannot keep the unfinished edits in %s: %s", place, error)

    async def check(self, config: CheckConfig | None = None) -> Verdict:
        """Runs the checks on the content, and the new tests against `base`."""
        return await self._checker.verdict(self.base, self._content, config or CheckConfig())

    async def merge(self, ref: str) -> list[str]:
        """Merges a branch or SHA into `head`, before any edit, and makes it `base`.

        Returns the files in conflict, which hold markers. `commit` then makes a merge commit.
        """
        other = await self._origin.fetch(ref)
        self.base = other
        if await self._git.line("merge-base", self.head, other) == other:
            return []
        await self._git.run("update-ref", "--no-deref", "HEAD", self.head)
        async with self._trees.checkout(self.head) as checkout:
            git = checkout.git
            await git.run("merge", "--no-commit", "--no-ff", other, ok=(0, 1))
            conflicts = await git.paths("diff", "--name-only", "--diff-filter=U")
            self._start = self._content = await checkout.snapshot()
            await git.run("merge", "--quit")
        self._merged, self._conflicts = [other], conflicts
        return conflicts

    async def unresolved(self) -> list[str]:
        """The files of the merge that still hold conflict markers."""
        read, content = self._trees.read, self._content
        return [path for path in self._conflicts if _MARKER.search(await read(content, path) or "")]

    async def commit(self, message: str, author: Author, when: datetime) -> str:
        """The same content and arguments give the same SHA, so a retry finds its own push."""
        if left := await self.unresolved():
            raise Refusal("sandbox.unresolved", paths=", ".join(left))
        person = {"NAME": author.name, "EMAIL": author.email}
        person["DATE"] = f"@{int(when.timestamp())} +0000"
        env = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in person.items()}
        parents = [word for parent in (self.head, *self._merged) for word in ("-p", parent)]
        text = message.replace("\0", "").strip().encode(errors="replace") + b"\n"
        tree = f"{self._content}^{{tree}}"
        made = await self._git.run("commit-tree", tree, *parents, stdin=text, env=env)
        self.head = self._start = self._content = made.decode().strip()
        self._merged, self._conflicts = [], []
        return self.head

    async def push(self, branch: str, expected: str | None = None) -> None:
        """Moves the branch forward from `expected` (None: it is new) to `head`.

        Raises `BranchTaken` if it is anywhere else, unless it is at `head` already. The default
        branch is refused.
        """
        await self._origin.push(self._git, self.head, branch, expected)
