from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel

from gugabobo.locales import Catalog


@dataclass(frozen=True)
class CheckConfig:
    """Shell commands. None means that they are detected from the base."""

    setup: Sequence[str] | None = None
    checks: Sequence[str] | None = None


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    """And the change is the cause."""
    ALREADY_FAILING = "already_failing"
    """The base fails it too, and the change adds no failure that the output names."""
    NO_TOOLCHAIN = "no_toolchain"
    SETUP_FAILED = "setup_failed"
    NO_TESTS = "no_tests"


class Proof(StrEnum):
    PROVEN = "proven"
    CHECKS_ONLY = "checks_only"
    UNCHECKED = "unchecked"


class CheckResult(BaseModel, frozen=True, defer_build=True):
    command: str
    outcome: Outcome
    output: str = ""
    """The end of it, redacted. The repository's code wrote it."""
    failing: tuple[str, ...] = ()
    """The failures that it names; for a failed check, only those that are new."""

    def render(self, text: Catalog) -> str:
        return text(f"sandbox.check_{self.outcome}", command=self.command)


class Verdict(BaseModel, frozen=True, defer_build=True):
    """`model_dump(mode="json")` can be stored."""

    proof: Proof
    """Unchecked, too, when a check failed."""
    checks: tuple[CheckResult, ...] = ()
    proving_tests: tuple[str, ...] = ()
    """They fail on the base and pass with the change."""

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.outcome is Outcome.FAILED]

    @property
    def feedback(self) -> str:
        """What the agent needs for a repair."""
        return "\n\n".join(
            "\n".join([f"$ {c.command}", *(f"New failure: {name}" for name in c.failing), c.output])
            for c in self.failures
        )

    def render(self, text: Catalog) -> str:
        """One line."""
        return text("sandbox.proof_failed" if self.failures else f"sandbox.proof_{self.proof}")
