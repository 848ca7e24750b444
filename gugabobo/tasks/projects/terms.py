"""What the policy makes of a task: which agent does it, and what that may publish."""

from collections.abc import Collection
from dataclasses import dataclass

from gugabobo.config import Settings
from gugabobo.config.policy import DEFAULT, Agent, Grant, Policy
from gugabobo.config.policy.base import nearest
from gugabobo.config.policy.choices import Choices
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.errors import NotFound, Refusal


@dataclass(frozen=True)
class Terms:
    agent: Agent | None
    """None where only the auto-fix allowlist admits the repository."""
    grant: frozenset[Grant]

    @property
    def agent_id(self) -> str:
        return self.agent.id if self.agent else ""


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
