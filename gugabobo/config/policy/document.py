"""The keys of a policy file, and the whole policy that the files add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pydantic import Field

from gugabobo.config.policy.agents import Agent, Skill
from gugabobo.config.policy.base import Part, RepoName
from gugabobo.config.policy.grants import ALL, Grant, Grants
from gugabobo.config.policy.projects import Project
from gugabobo.config.policy.repos import Repo
from gugabobo.config.policy.routing import Labels, ReviewRequests, Route, Trigger


class Rules(Part):
    """`gugabobo.yaml`, or a file in `policies/` or `routing/`. Any key may go in any of them."""

    repos: dict[RepoName, Repo] = Field(default_factory=dict)
    """The repository allowlist."""
    allowed_operations: Grants = ALL
    """The most that any task may publish, in any repository."""
    labels: Labels = Field(default_factory=Labels)
    triggers: tuple[Trigger, ...] = ()
    routes: tuple[Route, ...] = ()
    review_requests: ReviewRequests = Field(default_factory=ReviewRequests)
    reporting: Literal["minimal", "normal", "verbose"] = "normal"
    """One comment with the result; progress too, edited in place; or the log as well."""
    cancel_on_close: bool = True
    """Closing an issue or pull request cancels the task on it."""


@dataclass(frozen=True)
class Policy:
    """Names of repositories, agents, skills and projects are in lower case."""

    rules: Rules = field(default_factory=Rules)
    agents: Mapping[str, Agent] = field(default_factory=dict)
    skills: Mapping[str, Skill] = field(default_factory=dict)
    projects: Mapping[str, Project] = field(default_factory=dict)
    revision: str = ""
    """The commit that it was read at, or a hash of the folder's files."""

    @cached_property
    def _unlisted(self) -> Repo:
        return Repo()

    def repo(self, name: str) -> Repo:
        """Its rules, or the defaults, within the cap on all repositories."""
        repo = self.rules.repos.get(name.lower(), self._unlisted)
        cap = repo.allowed_operations & self.rules.allowed_operations
        return repo.model_copy(update={"allowed_operations": cap})

    def agents_for(self, repo: str) -> list[Agent]:
        """The profiles that both allowlists admit, in the repository's order."""
        listed = (self.agents[name] for name in self.repo(repo).agents)
        return [agent for agent in listed if repo.lower() in agent.allowed_repos]

    def cap(self, repo: str, agent: str = "") -> frozenset[Grant]:
        """The most that a task may publish there. Nothing, for an agent that is not admitted."""
        own: frozenset[Grant] | None = None
        if agent:
            admitted = (a.allowed_operations for a in self.agents_for(repo) if a.id == agent)
            own = next(admitted, frozenset())
        return self.repo(repo).allowed_operations & (ALL if own is None else own)

    def labels_people_apply(self, repo: str) -> set[str]:
        """Those that hand over work there."""
        labels = {self.rules.labels.queued} if self.agents_for(repo) else set()
        projects = (each for each in self.projects.values() if each.repo == repo)
        sources = (source for each in projects for source in each.label_sources)
        return labels | {rule.label for source in sources for rule in source.labels}

    def steers_work(self, label: str) -> bool:
        """Whether a label starts, routes or holds back a task, or shows its state."""
        name = label.strip().casefold()
        return name in self._asking or self.marks_state(name)

    def marks_state(self, label: str) -> bool:
        """Whether the bot puts it on by itself."""
        name = label.casefold()
        return name in self._marking or name.startswith(self.rules.labels.alert.casefold())

    @cached_property
    def _asking(self) -> frozenset[str]:
        listed = (label for project in self.projects.values() for label in project.labels)
        labels = [self.rules.labels.queued, *(route.label for route in self.rules.routes), *listed]
        return frozenset(map(str.casefold, labels))

    @cached_property
    def _marking(self) -> frozenset[str]:
        labels = list(self.rules.labels.model_dump(exclude={"queued"}).values())
        for source in (s for project in self.projects.values() for s in project.label_sources):
            for rule in (source, *source.labels, *source.authors):
                labels += [rule.done_label, rule.failed_label]
        return frozenset(label.casefold() for label in labels if label)
