"""Agent profiles, and the skills that they carry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from gugabobo.config.policy.base import Id, Mistake, Part, RepoName, Text
from gugabobo.config.policy.grants import Grants

RuntimeName = Literal["claude", "codex", "deepseek", "opencode", "command"]
"""Each is a module in `sandbox/runtimes`. A provider's default is the first that can use it."""


class Limits(Part):
    max_concurrent_tasks: PositiveInt = 1
    """How many tasks this profile runs at a time, across all repositories."""
    require_human_approval_for_push: bool = False
    """Show an owner the diff, and push only when they approve."""


class Agent(Part):
    """A file in `agents/`."""

    id: Id = ""
    """Unset, the name of the file."""
    name: str = ""
    description: str = ""
    runtime: RuntimeName | None = None
    """The coding CLI. Unset, the code chain of the settings."""
    command: tuple[Text, ...] = ()
    """For the `command` runtime: a program in the runner image, and its arguments."""
    model: str = ""
    instructions: str = ""
    """Trusted text that goes into each of its prompts."""
    skills: tuple[Id, ...] = ()
    """Folders in `skills/`."""
    allowed_repos: tuple[RepoName, ...] = Field(min_length=1)
    """The only repositories that it may work on."""
    allowed_operations: Grants | None = None
    """The most that it may publish, and its grant for work that people hand over."""
    limits: Limits = Field(default_factory=Limits)

    @model_validator(mode="after")
    def _command_goes_with_its_runtime(self) -> Self:
        if bool(self.command) != (self.runtime == "command"):
            raise Mistake("policy.command_runtime")
        return self


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    files: Mapping[str, bytes]
    """By path inside the skill's folder. `SKILL.md` is always there."""
