"""Merging exactly one commit into exactly one branch, and saying what came of it."""

import asyncio
from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import quote

from gugabobo.github.errors import Rejected
from gugabobo.github.models import MergeMethod, Pull
from gugabobo.github.verbs import Verbs

FLAGS = {
    "squash": "allow_squash_merge",
    "merge": "allow_merge_commit",
    "rebase": "allow_rebase_merge",
}
POLL_SECONDS = (0, 0.5, 1, 2, 4)
IN_QUEUE = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { closed isInMergeQueue } }
}"""


@dataclass(frozen=True)
class Merged:
    sha: str
    """The commit that the base branch got."""


@dataclass(frozen=True)
class Queued:
    """In the merge queue, which may yet drop it. Watch the pull request; do not merge again."""


@dataclass(frozen=True)
class Moved:
    """The head or the base is no longer the one given."""


@dataclass(frozen=True)
class NotYet:
    """Worth another try shortly."""

    under_way: bool = False
    """GitHub is still at work on a request, which may yet merge it."""


@dataclass(frozen=True)
class Refused:
    """Lasts until a person changes something. `github.merge_<reason>` words it, with a remedy."""

    reason: Literal["closed", "draft", "conflict", "stacked", "blocked"]
    message: str = ""


MergeOutcome = Merged | Queued | Moved | NotYet | Refused


class MergeVerbs(Verbs):
    async def merge_methods(self, branch: str) -> list[MergeMethod]:
        """What the repository and its rulesets allow into a branch, the one we prefer first."""
        repository = await self._api.get(self._root)
        allowed = [m for m in get_args(MergeMethod) if repository.get(FLAGS[m], True)]
        try:
            rules = await self._api.pages(f"{self._root}/rules/branches/{quote(branch, safe='')}")
        except Rejected:
            # Rulesets are not part of every plan or Enterprise version.
            return allowed
        for rule in rules:
            if rule["type"] == "required_linear_history":
                allowed = [method for method in allowed if method != "merge"]
            if named := (rule.get("parameters") or {}).get("allowed_merge_methods"):
                allowed = [method for method in allowed if method in named]
        return allowed

    async def merge(
        self, number: int, sha: str, method: MergeMethod | None = None, *, base: str
    ) -> MergeOutcome:
        """Safe to repeat after a lost answer. A forbidden `method` gives way to an allowed one.

        GitHub guards only the head, so `base` is checked here, as the last thing before the merge.
        """
        path = f"/pulls/{number}"
        allowed = await self.merge_methods(base)
        pull = await self._one(Pull, path)
        if settled := _without_asking(pull, sha, base):
            return settled
        chosen = method if method in allowed else next(iter(allowed), "merge")
        body = {"sha": sha, "merge_method": chosen}
        try:
            if pull.stack_base:
                return await self._merge_in_background(path, body)
            return await self._merge_directly(path, body)
        except Rejected as error:
            if error.status == 401:
                raise
            pull = await self._one(Pull, path)
            return _without_asking(pull, sha, base) or _refusal(pull, error.message)

    async def dropped_from_queue(self, number: int) -> bool:
        """Of a pull request that was `Queued`: it is still open, and in the queue no longer."""
        data = await self._api.graphql(IN_QUEUE, owner=self.owner, name=self.name, number=number)
        pull = data["repository"]["pullRequest"]
        return not (pull["closed"] or pull["isInMergeQueue"])

    async def _merge_directly(self, path: str, body: dict[str, str]) -> MergeOutcome:
        try:
            reply = await self._api.write_now("PUT", f"{self._root}{path}/merge", body)
        except Rejected as error:
            if error.status == 405 and "merge queue" in error.message.lower():
                return await self._merge_in_background(path, {"sha": body["sha"]})
            raise
        return Merged(reply.json()["sha"])

    async def _merge_in_background(self, path: str, body: dict[str, str]) -> MergeOutcome:
        path = f"{self._root}{path}/merge-async"
        # 400 carries a failed result, and 409 the request that is already pending.
        result = (await self._api.write_now("PUT", path, body, 400, 409)).json()
        for pause in POLL_SECONDS:
            if result.get("status") != "pending":
                break
            await asyncio.sleep(pause)
            result = await self._api.get(f"{path}/{result['details']['uuid']}")
        details = result.get("details", result)
        match result.get("status"):
            case "merged":
                return Merged(details["sha"])
            case "enqueued":
                return Queued()
            case "pending":
                return NotYet(under_way=True)
        raise Rejected(405, details.get("message", ""), f"PUT {path}")


def _without_asking(pull: Pull, sha: str, base: str) -> MergeOutcome | None:
    if pull.head_sha != sha or pull.base_ref != base:
        return Moved()
    if pull.merged:
        return Merged(pull.merge_commit_sha or "")
    if not pull.is_open:
        return Refused("closed")
    if pull.draft:
        return Refused("draft")
    # Merging one of a stack also merges those beneath it, which nobody approved.
    if pull.stack_base not in (None, pull.base_ref):
        return Refused("stacked")
    return Refused("conflict") if pull.mergeable is False else None


def _refusal(pull: Pull, message: str) -> MergeOutcome:
    words = message.lower()
    undecided = pull.mergeable is None and "not mergeable" in words
    if undecided or "branch was modified" in words:
        return NotYet()
    if "already in progress" in words:
        return NotYet(under_way=True)
    return Refused("blocked", message)
