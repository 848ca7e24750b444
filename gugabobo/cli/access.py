from typing import Annotated

import typer

from gugabobo.cli.support import AsJson, command, say, show_list
from gugabobo.people import access
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
Subject = Annotated[str, typer.Argument(help="qq:ID, telegram:ID, qq:group:ID, telegram:group:ID.")]
RoleName = Annotated[str, typer.Argument(help="blocked, user, trusted or owner.")]
Everyone = Annotated[bool, typer.Option("--all", help="Include ordinary users.")]


@app.command("set")
@command
async def set_(services: Services, subject: Subject, role: RoleName) -> None:
    """Give a person a role, on all their linked accounts. A group can be blocked, or user."""
    rule = await services.db.write(access.set_role, services.settings, OPERATOR, subject, role)
    say(services.text("people.role_set", subject=rule.subject, role=rule.role))


@app.command("list")
@command
async def list_(services: Services, everyone: Everyone = False, as_json: AsJson = False) -> None:
    """Owners, trusted and blocked people, and blocked groups."""
    rules = await services.db.read(access.rules, services.settings, everyone=everyone)
    columns = ("subject", "role", "name", "person_id")
    show_list(services, [vars(rule) for rule in rules], columns, as_json)
