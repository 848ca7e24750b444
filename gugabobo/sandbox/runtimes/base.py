"""What is asked of a coding agent, and what a runtime has to provide."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from gugabobo.config import Settings
from gugabobo.config.policy import Skill
from gugabobo.llm import Endpoint, Meter

RELAY_PORT = 8787
RELAY_URL = f"http://127.0.0.1:{RELAY_PORT}"
TASK_FOLDER = "/tmp/task"
INSTRUCTIONS_FILE = f"{TASK_FOLDER}/instructions.md"
PROMPT_FILE = f"{TASK_FOLDER}/prompt.md"
SKILLS_FOLDER = f"{TASK_FOLDER}/skills"


@dataclass(frozen=True, kw_only=True)
class AgentRequest:
    endpoint: Endpoint
    instructions: str
    """Trusted text."""
    prompt: str
    meter: Meter
    runtime: str | None = None
    """A key of `RUNTIMES`. None is the default for the endpoint's provider."""
    command: Sequence[str] = ()
    """The program of the `command` runtime, and its arguments."""
    skills: Sequence[Skill] = ()
    max_turns: int = 60
    """The most model calls."""
    timeout: float | None = None
    """Seconds; None is the setting."""
    budget_usd: float | None = None
    """For this attempt; None is the setting."""
    transcript: Path | None = None
    """A folder for this attempt's redacted prompt, events and log."""


class Ending(StrEnum):
    DONE = "done"
    TURN_LIMIT = "turn_limit"
    BUDGET = "budget"
    FAILED = "failed"


@dataclass(frozen=True)
class AgentResult:
    ending: Ending
    text: str
    """The agent's last words, or the cause of its failure. Redacted."""
    turns: int
    runtime: str


@dataclass(frozen=True)
class Launch:
    """How to start a CLI. The prompt is on its standard input, and in `PROMPT_FILE`."""

    argv: Sequence[str]
    env: Mapping[str, str]
    model: str
    """The one model that the relay lets it ask for."""
    paths: Sequence[str]
    """The paths that the relay serves it."""
    files: Mapping[str, str] = field(default_factory=dict)


@runtime_checkable
class Runtime(Protocol):
    """A module with these names."""

    @property
    def PROVIDERS(self) -> tuple[str, ...]:
        """Those whose models it can use."""

    def launch(self, request: AgentRequest, settings: Settings, token: str) -> Launch:
        """`request.instructions` names the skills, and is also in `INSTRUCTIONS_FILE`."""

    def answer(self, stdout: str) -> tuple[bool, str]:
        """Whether it finished its work, and its last words."""


def events(stdout: str) -> Iterator[dict[str, Any]]:
    """The JSON objects among the lines."""
    for line in stdout.split("\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event
