"""A task as a source found it, with its text frozen; and what the policy makes of it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from gugabobo.config import Settings
from gugabobo.config.policy import DEFAULT, Agent, Grant, Policy
from gugabobo.config.policy.base import nearest
from gugabobo.config.policy.choices import Choices
from gugabobo.errors import NotFound, Refusal
from gugabobo.plumbing import sha256_of

WRITES_CODE = frozenset({Grant.PUSH, Grant.OPEN_PR})


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    source: str
    project: str = ""
    repo: str
    repository_id: int
    number: int | None = None
    title: str
    url: str = ""
    head_sha: str = ""
    """Set for a pull request."""
    subject: str
    """What it is about. Two tasks on one subject never run together."""
    key: str = ""
    """The act that asked for it, the same for every install. A key is acted on once."""
    asked_at: datetime | None = None
    """When that was, by GitHub's clock."""
    user: str = ""
    trigger_url: str = ""
    label: str = ""
    """The label that asked for it. Removing it cancels the task."""
    comment_id: int = 0
    """The comment that asked for it. Deleting it cancels the task."""
    last_comment_id: int = 0
    had_cancel_label: bool = False
    """With `last_comment_id`: a signal to stop that is older than the request does not count."""
    done_label: str = ""
    failed_label: str = ""
    review: bool = False
    """It goes to the reviewer, not to the runner."""
    trusted: bool = True
    """If not, it waits for an owner's approval."""
    retried: bool = False
    """An owner has asked for it again, so an earlier answer to its key does not count."""
    by_hand: bool = False
    """Someone is waiting for it at a terminal."""
    announce: bool = False
    """Someone asked for it in chat, and should hear there how it ended."""
    choices: Choices = Field(default_factory=Choices)
    goal: str
    """Trusted: it comes from the code and the policy alone."""
    material: dict[str, str] = Field(default_factory=dict)
    """Untrusted text, by heading."""
    issue_labels: tuple[str, ...] = ()
    """For the issues that it opens."""
    most_issues: int | None = None
    detail: dict[str, str] = Field(default_factory=dict)
    """Whatever its source needs later."""

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}" if self.number else self.repo


def digest(text: str) -> str:
    return sha256_of(text)[:16]


@dataclass(frozen=True)
class Terms:
    agent: Agent | None
    """None where only the auto-fix allowlist admits the repository."""
    grant: frozenset[Grant]


def not_in(policy: Policy, key: str, name: str, known: Collection[str]) -> Refusal:
    """For a name that the policy lacks."""
    if not policy.revision:
        return NotFound("policy.not_set")
    near = nearest(name, known) or ", ".join(known)
    return NotFound(key if near else f"{key}_none", name=name, near=near)


def terms(policy: Policy, settings: Settings, repo: str, choices: Choices) -> Terms:
    """Who does the work and what it may publish. Refuses what the allowlists do not admit."""
    allowed = {agent.id: agent for agent in policy.agents_for(repo)}
    if not allowed and not choices.agent:
        if not settings.lists_for_fixes(repo):
            raise Refusal("projects.repo_not_allowed", repo=repo)
        return Terms(None, (DEFAULT | WRITES_CODE) & policy.cap(repo))
    name = choices.agent or next(iter(allowed))
    if name not in policy.agents:
        raise not_in(policy, "projects.unknown_agent", name, policy.agents)
    if name not in allowed:
        raise Refusal("policy.not_allowed", agent=name, repo=repo)
    own = allowed[name].allowed_operations
    asked = next(grant for grant in (choices.grant, own, DEFAULT) if grant is not None)
    return Terms(allowed[name], asked & policy.cap(repo, name))
