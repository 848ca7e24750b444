"""A repository's own checks, and the proof that a change's new tests needed the change."""

from gugabobo.sandbox.checks.verdicts import CheckConfig, CheckResult, Outcome, Proof, Verdict

__all__ = ["CheckConfig", "CheckResult", "Outcome", "Proof", "Verdict"]
