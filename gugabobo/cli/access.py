from typing import Annotated

import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, say, show_list
from gugabobo.locales import terms
from gugabobo.people import access
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services

app = typer.Typer()
Everyone = Annotated[bool, typer.Option("--all")]


@app.command("set")
@command
async def set_(services: Services, subject: str, role: str) -> None:
    rule = await services.db.write(access.set_role, services.settings, OPERATOR, subject, role)
    given = terms.value(services.text, "role", rule.role)
    say(services.text("people.role_set", subject=rule.subject, role=given))


@app.command("list")
@command
async def list_(services: Services, everyone: Everyone = False, as_json: AsJson = False) -> None:
    rules = await services.db.read(access.rules, services.settings, everyone=everyone)
    columns = ("subject", "role", "name", "person_id")
    show_list(services, [vars(rule) for rule in rules], columns, as_json)
