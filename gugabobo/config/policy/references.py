"""What no single file can show: that names exist, and that the allowlists agree."""

from collections.abc import Iterator

from gugabobo.config.policy.base import Mistake, unknown
from gugabobo.config.policy.choices import Choices, layered
from gugabobo.config.policy.document import Policy
from gugabobo.config.policy.grants import Grant
from gugabobo.config.policy.projects import Project
from gugabobo.config.policy.sources import LabelSource

Found = Iterator[tuple[str, str, Mistake]]
"""The thing that is wrong (like `agents/engineer` or `triggers/0`), the key, and the mistake."""


def mistakes(policy: Policy) -> Found:
    if names := list(_names(policy)):
        yield from names
        return
    for project in policy.projects.values():
        for key, mistake in _project(policy, project):
            yield f"projects/{project.id}", key, mistake


def _names(policy: Policy) -> Found:
    rules = policy.rules
    for agent in policy.agents.values():
        place = f"agents/{agent.id}"
        for name in sorted(set(agent.skills) - set(policy.skills)):
            yield place, "skills", unknown("policy.unknown_skill", name, policy.skills)
        for name in sorted(set(agent.allowed_repos) - set(rules.repos)):
            yield place, "allowed_repos", unknown("policy.unknown_repo", name, rules.repos)
    users = [
        (f"repos/{name}", f"repos.{name}.agents", agent)
        for name, repo in rules.repos.items()
        for agent in repo.agents
    ]
    for key, items in (("triggers", rules.triggers), ("routes", rules.routes)):
        users += [(f"{key}/{n}", key, item.agent) for n, item in enumerate(items) if item.agent]
    if name := rules.review_requests.agent or "":
        users.append(("review_requests", "review_requests.agent", name))
    for place, key, name in users:
        if name not in policy.agents:
            yield place, key, unknown("policy.unknown_agent", name, policy.agents)


def _project(policy: Policy, project: Project) -> Iterator[tuple[str, Mistake]]:
    if project.repo not in policy.rules.repos:
        yield "repo", unknown("policy.unknown_repo", project.repo, policy.rules.repos)
        return
    allowed = {agent.id: agent for agent in policy.agents_for(project.repo)}
    if not allowed:
        yield "repo", Mistake("policy.no_agent", repo=project.repo)
        return
    for key, choices in _layers(project):
        if choices.agent and choices.agent not in policy.agents:
            yield f"{key}agent", unknown("policy.unknown_agent", choices.agent, policy.agents)
        elif choices.agent and choices.agent not in allowed:
            yield (
                f"{key}agent",
                Mistake("policy.not_allowed", agent=choices.agent, repo=project.repo),
            )
    for n, source in enumerate(project.sources):
        agent = allowed.get(layered(project, source).agent or next(iter(allowed)))
        if not (agent and source.opens_issues):
            continue
        if Grant.OPEN_ISSUE not in policy.cap(project.repo, agent.id):
            yield f"sources[{n}]", Mistake("policy.needs_issues", name=source.type)


def _layers(project: Project) -> Iterator[tuple[str, Choices]]:
    yield "", project
    for n, source in enumerate(project.sources):
        yield f"sources[{n}].", source
        if isinstance(source, LabelSource):
            for key, rules in (("labels", source.labels), ("authors", source.authors)):
                yield from ((f"sources[{n}].{key}[{m}].", rule) for m, rule in enumerate(rules))
