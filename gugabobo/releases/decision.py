"""Whether to merge: one pure function, for chat, CLI, HTTP and the scheduler alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from gugabobo.github.models import Check, Pull

ChecksStatus = Literal["success", "pending", "failure", "missing"]


@dataclass(frozen=True)
class Shown:
    """What a card showed, and so all that an approval of it covers."""

    repo_id: int
    number: int
    sha: str
    base: str

    @classmethod
    def of(cls, pull: Pull) -> "Shown":
        return cls(pull.repository_id, pull.number, pull.head_sha, pull.base_ref)

    @property
    def fingerprint(self) -> str:
        return f"{self.repo_id}#{self.number} {self.sha} {self.base}"


@dataclass(frozen=True)
class Standing:
    status: ChecksStatus
    names: tuple[str, ...] = ()
    """The checks that are the cause."""


@dataclass(frozen=True)
class Gate:
    required: Sequence[str]
    ignored: Sequence[str] = ()

    def standing(self, checks: Sequence[Check]) -> Standing:
        """Every required check has succeeded, and no other is red or still running."""
        needed = {name: [c for c in checks if is_job(c, name)] for name in self.required}
        required = [check for jobs in needed.values() for check in jobs]
        others = [check for check in checks if check not in required and self._counts(check)]
        causes: dict[ChecksStatus, list[str]] = {
            "failure": [check.name for check in required if check.state in ("failure", "skipped")]
            + [check.name for check in others if check.state == "failure"],
            "pending": [check.name for check in (*required, *others) if check.state == "pending"],
            "missing": [name for name, jobs in needed.items() if not jobs],
        }
        for status, names in causes.items():
            if names:
                return Standing(status, tuple(sorted(set(names))))
        return Standing("success")

    def _counts(self, check: Check) -> bool:
        return not any(is_job(check, n) or fnmatchcase(check.name, n) for n in self.ignored)


def is_job(check: Check, name: str) -> bool:
    """A matrix job is named like `test (3.12)`."""
    return check.name == name or check.name.startswith(f"{name} (")


@dataclass(frozen=True)
class Merge:
    sha: str
    base: str


@dataclass(frozen=True)
class Wait:
    standing: Standing


class Revoke:
    """What would be merged is not what was shown."""


class Done:
    """It has been merged or closed."""


def decide(pull: Pull, standing: Standing, approved: Shown) -> Merge | Wait | Revoke | Done:
    """`standing` is that of the pull request's head."""
    if not pull.is_open:
        return Done()
    if Shown.of(pull) != approved:
        return Revoke()
    if standing.status != "success":
        return Wait(standing)
    return Merge(approved.sha, approved.base)
