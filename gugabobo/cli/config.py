from dataclasses import asdict

import typer

from gugabobo.cli.support import command, without_database
from gugabobo.cli.terminal import AsJson, print_json, say, warn
from gugabobo.ops import banner, settings_file
from gugabobo.people.roles import OPERATOR
from gugabobo.policy import sync as syncing
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@command
async def sync(services: Services) -> None:
    policy = await syncing.sync(services, OPERATOR)
    say(
        services.text(
            "policy.synced",
            source=services.settings.policy,
            revision=policy.revision,
            repos=len(policy.rules.repos),
            agents=len(policy.agents),
            skills=len(policy.skills),
            projects=len(policy.projects),
        )
    )


@app.command()
@without_database
async def show(services: Services, as_json: AsJson = False) -> None:
    entries = settings_file.shown(services)
    for warning in banner.slips(services):
        warn(warning)
    if as_json:
        return print_json([asdict(entry) for entry in entries])
    return say("\n".join(f"{entry.name}={entry.value}" for entry in entries))
