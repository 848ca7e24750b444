"""What the work cost, the digest, and the static report."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from gugabobo.cli.support import command
from gugabobo.cli.terminal import AsJson, print_json, say, show_list, warn
from gugabobo.db import Json
from gugabobo.people.roles import OPERATOR
from gugabobo.reports import costs as ledger
from gugabobo.reports import daily, export
from gugabobo.reports.figures import MOST_DAYS
from gugabobo.services import Services

report = typer.Typer()
Groups = Annotated[
    list[ledger.By] | None,
    typer.Option(case_sensitive=False),
]
Days = Annotated[int, typer.Option(min=0, max=MOST_DAYS)]
COLUMNS = ("runs", "time", "calls", "input_tokens", "output_tokens", "usd", "accepted", "usd_each")


@command
async def costs(
    services: Services, by: Groups = None, days: Days = 30, as_json: AsJson = False
) -> None:
    by = list(dict.fromkeys(by or [ledger.By.DAY]))
    found = await services.db.read(ledger.costs, services.settings, by, days)
    if as_json:
        return print_json([cost.group | cost.model_dump(exclude={"group"}) for cost in found])
    total = await services.db.read(ledger.costs, services.settings, [], days)
    rows = [{name: cost.group[name] or "-" for name in by} | _cells(cost) for cost in found]
    label = dict.fromkeys(by, "") | {by[0]: services.text("reports.total")}
    rows += [label | _cells(cost) for cost in total]
    return show_list(services, rows, (*by, *COLUMNS), as_json)


def _cells(cost: ledger.Cost) -> Json:
    return vars(cost) | {
        "time": timedelta(seconds=round(cost.seconds)),
        "usd": f"{cost.cost_usd:.4f}",
        "usd_each": "-" if cost.cost_per_accepted is None else f"{cost.cost_per_accepted:.4f}",
    }


@command
async def digest(
    services: Services,
    send: Annotated[bool, typer.Option("--send")] = False,
    as_json: AsJson = False,
) -> None:
    made = await daily.fresh(services)
    if as_json:
        print_json(made.model_dump())
    else:
        say(made.as_text())
    if send:
        await daily.send_now(services, OPERATOR, made)
        warn(services.text("reports.sent"))


@report.command("export")
@command
async def export_site(
    services: Services,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    names: Annotated[bool, typer.Option("--names")] = False,
    titles: Annotated[bool, typer.Option("--titles")] = False,
) -> None:
    data, aliases = await services.db.read(export.snapshot, services, names=names, titles=titles)
    index = export.write(services, folder, data)
    say(services.text("reports.exported", n=len(data["runs"]), url=index.absolute().as_uri()))
    for name, alias in aliases.items():
        say(f"  {alias} = {name}")
    if names or titles:
        say(services.text("reports.private"))
