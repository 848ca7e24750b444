"""Fetching into the shared bare cache, and pushing. A token is never in an argument or a file."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from gugabobo import fence
from gugabobo.errors import NotFound, Refusal
from gugabobo.plumbing import replace_file
from gugabobo.sandbox.files import locked, name_for
from gugabobo.sandbox.git import Git, GitError, RemoteAway

_ASKPASS = """#!/bin/sh
case "$1" in Username*) echo x-access-token ;; *) printf '%s\\n' "$GUGABOBO_GIT_TOKEN" ;; esac
"""
_SHA = re.compile("[0-9a-f]{40}")
_NOT_A_REF = re.compile(r"^$|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{")


@dataclass(frozen=True)
class Remote:
    url: str
    token: Callable[[], Awaitable[str]] | None = None
    """Asked before each fetch and push, because an App's token can expire during a run."""


class BranchTaken(Refusal):
    """The branch holds a commit that the push would have overwritten."""

    def __init__(self, branch: str, found: str | None) -> None:
        key = "sandbox.branch_taken" if found else "sandbox.branch_gone"
        super().__init__(key, branch=branch, found=(found or "")[:7])
        self.found = found


def _checked(ref: str) -> str:
    if _NOT_A_REF.search(ref):
        raise Refusal("sandbox.bad_ref", ref=ref)
    return ref


class Origin:
    def __init__(self, remote: Remote, caches: Path) -> None:
        self.remote = remote
        self.cache = Git(caches / f"{name_for(remote.url)}.git")
        self._askpass = self.cache.directory / "askpass"

    async def fetch(self, ref: str) -> str:
        """The commit of a branch, a full ref, `HEAD` or a full SHA."""
        whole = _SHA.fullmatch(ref) or ref == "HEAD" or ref.startswith("refs/")
        source = _checked(ref) if whole else f"refs/heads/{_checked(ref)}"
        kept = f"refs/kept/{name_for(source)}"
        async with locked(self.cache.directory):
            await self._prepare()
            if _SHA.fullmatch(ref) and await self.cache.line("for-each-ref", kept):
                return ref
            # The lock is ours, so git's own can only be left from a crash.
            (self.cache.directory / f"{kept}.lock").unlink(missing_ok=True)
            try:
                await self._call(self.cache, ["fetch", "--quiet", "--no-tags"], f"+{source}:{kept}")
            except GitError as error:
                if re.search("couldn't find remote ref|not our ref", str(error)):
                    rows = await self._listed(self.cache, "HEAD", source)
                    if any(name == source for _, name in rows):
                        raise RemoteAway(str(error)) from error
                    raise NotFound("sandbox.no_ref", ref=ref) from error
                raise
            return await self.cache.line("rev-parse", f"{kept}^{{commit}}")

    async def push(self, git: Git, commit: str, branch: str, expected: str | None) -> None:
        ref = f"refs/heads/{_checked(branch)}"
        found = await self._tip(git, ref)
        if found == commit:
            return
        descends = not found or await git.line("merge-base", found, commit, ok=(0, 1, 128)) == found
        if found != expected or not descends:
            raise BranchTaken(branch, found)
        # The commit descends from `found`; the lease only closes the gap since it was read.
        lease = f"--force-with-lease={ref}:{found or ''}"
        fence.check()
        try:
            await self._call(git, ["push", "--quiet", lease], f"{commit}:{ref}")
        except GitError as error:
            if (now := await self._tip(git, ref)) == commit:
                return
            if now != found:
                raise BranchTaken(branch, now) from error
            if "[remote rejected]" in str(error):
                raise Refusal("sandbox.push_rejected", branch=branch, detail=error) from error
            raise

    async def _listed(self, git: Git, *refs: str) -> list[list[str]]:
        """Git takes a proxy's error page for an empty repository, so no rows prove nothing."""
        listed = await self._call(git, ["ls-remote", "--symref"], *refs)
        if not listed:
            raise GitError("git ls-remote: the repository is empty, or something else answered")
        return [line.split("\t") for line in listed.split("\n") if line]

    async def _tip(self, git: Git, ref: str) -> str | None:
        rows = await self._listed(git, "HEAD", ref)
        if [f"ref: {ref}", "HEAD"] in rows:
            raise Refusal("sandbox.default_branch", branch=ref.removeprefix("refs/heads/"))
        return next((sha for sha, name in rows if name == ref), None)

    async def _prepare(self) -> None:
        if not self._askpass.exists():
            await self.cache.create()
            replace_file(self._askpass, _ASKPASS, mode=0o700)

    async def _call(self, git: Git, command: list[str], *refs: str) -> str:
        env = {}
        if token := self.remote.token:
            env = {"GIT_ASKPASS": str(self._askpass), "GUGABOBO_GIT_TOKEN": await token()}
        output = await git.run(*command, "--", self.remote.url, *refs, env=env)
        return output.decode(errors="replace")
