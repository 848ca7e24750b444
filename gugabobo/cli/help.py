"""Help pages and usage errors, in the owner's language.

Typer's own are English, and it counts a Chinese character as one column. So it only parses, and the
words come from `commands.toml` and `usage.toml`.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from gugabobo.errors import Refusal
from gugabobo.locales import Catalog, entries, terms

Rows = Sequence[tuple[str, str]]
Parameter = TyperArgument | TyperOption
WIDEST_NAME = 26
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


def owners_text() -> Catalog:
    """Reads one setting alone, so that help works when the others are wrong."""
    from gugabobo import envfile

    name, path = f"{envfile.PREFIX}LANGUAGE", Path(".env")
    saved: dict[str, str] = {}
    with suppress(Refusal):
        saved = envfile.values(envfile.text_of(path), path)
    language = normalize("NFKC", os.environ.get(name, saved.get(name, ""))).strip().lower()
    return Catalog("en" if language == "en" else "zh")


def about(text: Catalog, path: Sequence[str]) -> str:
    return entries(text.language, "commands")[" ".join(path) or "gugabobo"].strip()


def summary(text: Catalog, path: Sequence[str]) -> str:
    return about(text, path).partition("\n")[0]


def name_of(parameter: Parameter) -> str:
    if isinstance(parameter, TyperOption):
        return parameter.opts[0]
    return parameter.metavar or parameter.name.upper()


def meaning(text: Catalog, path: Sequence[str], parameter: Parameter) -> str:
    """From the entry of its command, or else its group's, or else the one that all share."""
    known = entries(text.language, "commands")
    keys = [" ".join([*path[:depth], name_of(parameter)]) for depth in range(len(path), -1, -1)]
    lines = [known[next((key for key in keys if key in known), keys[0])]]
    if choices := parameter.type_descriptor.choices:
        lines.append(text("usage.choices", known=", ".join(choices)))
    if parameter.default not in (None, "", "-") and not isinstance(parameter.default, bool):
        lines.append(text("usage.default", value=parameter.default))
    return "\n".join(lines)


def spelling(parameter: Parameter) -> str:
    """As it is typed."""
    if isinstance(parameter, TyperOption):
        value = "" if parameter.is_flag else f" {parameter.metavar or '…'}"
        return ", ".join([*parameter.opts, *parameter.secondary_opts]) + value
    name = name_of(parameter) + "..." * (parameter.nargs != 1)
    return name if parameter.required else f"[{name}]"


def _section(title: str, rows: Rows) -> Iterator[str]:
    if not rows:
        return
    yield f"\n{title}"
    width = min(max(len(name) for name, _ in rows), WIDEST_NAME)
    for name, words in rows:
        lines = [*[""] * (len(name) > width), *words.split("\n")]
        for number, line in enumerate(lines):
            yield f"  {'' if number else name:{width}}  {line}".rstrip()


def _usage(text: Catalog, ctx: Any) -> str:
    arguments = [spelling(each) for each in ctx.command.params if isinstance(each, TyperArgument)]
    rest = "usage.a_command" if isinstance(ctx.command, Group) else "usage.any_options"
    return text("usage.line", words=" ".join([ctx.command_path, *arguments, text(rest)]))


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        text, path = owners_text(), ctx.command_path.split()[1:]
        lines = [_usage(text, ctx), "", about(text, path)]
        for title, kind in (("usage.arguments", TyperArgument), ("usage.options", TyperOption)):
            found = [each for each in ctx.command.params if isinstance(each, kind)]
            lines += _section(text(title), [(spelling(p), meaning(text, path, p)) for p in found])
        return "\n".join(lines)


class Group(TyperGroup):
    def sections(self) -> dict[str, list[str]]:
        """The commands that it lists, under the key of each title."""
        return {"commands": [name for name, each in self.commands.items() if not each.hidden]}

    def get_help(self, ctx: Any) -> str:
        text, path = owners_text(), ctx.command_path.split()[1:]
        lines = [_usage(text, ctx), "", about(text, path)]
        for title, names in self.sections().items():
            rows = [(name, summary(text, [*path, name])) for name in names]
            lines += _section(text(f"usage.{title}"), rows)
        return "\n".join([*lines, "", text("usage.more", command=ctx.command_path)])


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
    """What was wrong with the command line, and where help is."""
    text = owners_text()
    if (ctx := getattr(error, "ctx", None)) is None:
        return text("usage.error", cause=_mistake(text, error))
    if error.format_message() == ctx.get_help():  # A group with no command.
        return error.format_message()
    cause = text("usage.error", cause=_mistake(text, error))
    return "\n".join([cause, _usage(text, ctx), text("usage.hint", command=ctx.command_path)])
