"""The lists of what the policy holds."""

import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, show_list
from gugabobo.config.policy import DEFAULT
from gugabobo.config.policy.grants import names
from gugabobo.policy.sync import preview
from gugabobo.services import Services

agents, skills, repos = typer.Typer(), typer.Typer(), typer.Typer()


@agents.command("list")
@command
async def list_agents(services: Services, as_json: AsJson = False) -> None:
    policy = await preview(services)
    rows = [
        agent.model_dump(mode="json")
        | {
            "repos": ",".join(r for r in agent.allowed_repos if agent in policy.agents_for(r)),
            "grant": ",".join(
                names(DEFAULT if agent.allowed_operations is None else agent.allowed_operations)
            ),
        }
        for agent in policy.agents.values()
    ]
    show_list(services, rows, ("id", "runtime", "model", "repos", "grant", "description"), as_json)


@skills.command("list")
@command
async def list_skills(services: Services, as_json: AsJson = False) -> None:
    policy = await preview(services)
    rows = [
        {
            "name": skill.name,
            "description": skill.description,
            "agents": ",".join(a.id for a in policy.agents.values() if skill.name in a.skills),
            "files": sorted(skill.files),
        }
        for skill in policy.skills.values()
    ]
    show_list(services, rows, ("name", "agents", "description"), as_json)


@repos.command("list")
@command
async def list_repos(services: Services, as_json: AsJson = False) -> None:
    policy = await preview(services)
    rows = [
        {"name": name}
        | policy.repo(name).model_dump(mode="json")
        | {
            "agents": ",".join(agent.id for agent in policy.agents_for(name)),
            "projects": ",".join(p.id for p in policy.projects.values() if p.repo == name),
        }
        for name in policy.rules.repos
    ]
    show_list(services, rows, ("name", "agents", "projects"), as_json)
