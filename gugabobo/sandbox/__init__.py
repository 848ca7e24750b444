"""Where code that nobody has vouched for is written and run. Nothing here touches the database."""

from gugabobo.sandbox.changes import Change, FileChange
from gugabobo.sandbox.checks import CheckConfig, CheckResult, Outcome, Proof, Verdict
from gugabobo.sandbox.engine import EngineError
from gugabobo.sandbox.git import GitError
from gugabobo.sandbox.remotes import BranchTaken, Remote
from gugabobo.sandbox.runtimes import (
    RUNTIMES,
    AgentRequest,
    AgentResult,
    Ending,
    providers_of,
    runtime_for,
)
from gugabobo.sandbox.sandbox import Diagnosis, Sandbox
from gugabobo.sandbox.screening import Finding, Screening, screen
from gugabobo.sandbox.workspace import Author, Workspace

__all__ = [
    "RUNTIMES",
    "AgentRequest",
    "AgentResult",
    "Author",
    "BranchTaken",
    "Change",
    "CheckConfig",
    "CheckResult",
    "Diagnosis",
    "Ending",
    "EngineError",
    "FileChange",
    "Finding",
    "GitError",
    "Outcome",
    "Proof",
    "Remote",
    "Sandbox",
    "Screening",
    "Verdict",
    "Workspace",
    "providers_of",
    "runtime_for",
    "screen",
]
