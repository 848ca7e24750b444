"""What was wrong with a command line, in the owner's language."""

import re
from typing import Any

import typer

from gugabobo.cli.help import name_of, owners_text, usage_line
from gugabobo.locales import Catalog, terms

# Typer keeps its kinds of error private, so they are known by their words.
_MISTAKES = {
    "missing_command": r"Missing command\.",
    "missing": r"Missing \w+ '(?P<name>.+?)'\.",
    "no_command": r"No such command (?P<name>'.*?')\.(?: Did you mean (?P<near>.+)\?)?$",
    "no_option": r"No such option: (?P<name>\S+)(?: \(Possible options: (?P<near>.+)\))?",
    "needs_value": r"Option '(?P<name>.+)' requires an argument",
    "takes_no_value": r"Option '(?P<name>.+)' does not take a value",
    "extra": r"Got unexpected extra argument\(s\) \((?P<name>.+)\)",
    "not_a_choice": r"Invalid value for '(?P<name>.+?)': .* is not one of (?P<known>.+)\.$",
    "no_file": r"Invalid value for '.+?': (?:\w+ )?(?P<name>'.+'):? (?:does not exist|No such)",
}


def _mistake(text: Catalog, error: Any) -> str:
    from pydantic import ValidationError

    message, parameter = error.format_message(), getattr(error, "param", None)
    for key, pattern in _MISTAKES.items():
        if match := re.match(pattern, message):
            found = match.groupdict()
            if parameter and key != "no_file":
                found["name"] = name_of(parameter)
            words = text(f"usage.{key}", **found)
            return text("usage.near", words=words, **found) if found.get("near") else words
    if parameter and isinstance(error.__cause__, ValidationError):
        cause = terms.fault(text, error.__cause__.errors()[0])
        return text("cli.labelled", label=name_of(parameter), value=cause)
    return str(message)


def complaint(error: typer.TyperException) -> str:
    """The mistake, and where help is."""
    text = owners_text()
    if (ctx := getattr(error, "ctx", None)) is None:
        return text("usage.error", cause=_mistake(text, error))
    if error.format_message() == ctx.get_help():  # A group with no command.
        return error.format_message()
    cause = text("usage.error", cause=_mistake(text, error))
    return "\n".join([cause, usage_line(text, ctx), text("usage.hint", command=ctx.command_path)])
