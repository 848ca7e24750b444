from typing import Annotated

import typer

from gugabobo.cli.doctor import print_checks
from gugabobo.cli.interview import Interview
from gugabobo.cli.support import without_database
from gugabobo.cli.terminal import say
from gugabobo.config.platforms import platforms
from gugabobo.errors import Refusal
from gugabobo.jobs import presence
from gugabobo.ops import owner_code
from gugabobo.ops.first_run import FirstRun
from gugabobo.services import Services


@without_database
async def init(
    services: Services,
    pairs: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE")] = None,
    no_input: Annotated[bool, typer.Option("--no-input")] = False,
) -> None:
    run = FirstRun(services)
    if any("=" not in pair for pair in pairs or ()):
        raise Refusal("setup.bad_pair")
    run.set({name: value for name, _, value in (pair.partition("=") for pair in pairs or ())})
    interview = Interview(run)
    if not no_input and not services.source.path.exists() and "language" not in run.given:
        interview.ask("language", "language", services.settings.language)
    passed = [await _settle(interview, part, no_input) for part in interview.parts()]
    if no_input and not all(passed):
        raise Refusal("setup.not_written")
    run.write()
    say(services.text("setup.written", path=services.source.path))
    if run.lacks_code_model():
        say(services.text("setup.no_code_model"))
    is_running = any(presence.on_this_machine(services.settings.data_dir).values())
    say(services.text("setup.restart" if is_running else "setup.start"))
    if await run.needs_owner():
        code = owner_code.issue(services.settings)
        say(services.text("setup.code", hours=owner_code.HOURS, code=code))


async def _settle(interview: Interview, part: str, no_input: bool) -> bool:
    """Asks for a part and proves it, until it passes or is skipped. Gives whether it passed."""
    services, ask = interview.run.services, interview.parts()[part]
    may_fail = part in platforms() and platforms()[part].calls_us
    again = False
    while True:
        answers = interview.answers
        if not no_input:
            await ask(again)
        interview.checks = await interview.run.prove(part)
        print_checks(services, interview.checks)
        if may_fail or all(check.ok for check in interview.checks):
            return True
        if no_input:
            return False
        if again and interview.answers == answers:  # Nothing new was typed.
            say(services.text("setup.skipped"))
            return False
        again = True
