from collections.abc import Iterable

import typer

from gugabobo.cli.support import without_database
from gugabobo.cli.terminal import AsJson, print_json, say
from gugabobo.locales import terms
from gugabobo.ops.doctor import Check, examine
from gugabobo.services import Services

JSON_FIELDS = ("area", "ok", "text", "remedy")


def print_checks(services: Services, checks: Iterable[Check]) -> None:
    for check in checks:
        verdict = services.text("doctor.pass" if check.ok else "doctor.fail")
        area = terms.word(services.text, check.area, "check_")
        say(services.text("cli.labelled", label=f"{verdict} {area}", value=check.text))
        if check.remedy:
            say(f"     → {check.remedy}")


@without_database
async def doctor(services: Services, as_json: AsJson = False) -> None:
    checks = await examine(services)
    failed = sum(not check.ok for check in checks)
    if as_json:
        print_json([{name: getattr(check, name) for name in JSON_FIELDS} for check in checks])
    else:
        print_checks(services, checks)
        say(services.text("doctor.failures" if failed else "doctor.all_well", count=failed))
    raise typer.Exit(int(failed > 0))
