"""Help pages, in the owner's language.

Typer's own are English, and it counts a Chinese character as one column. So it only parses, and the
words come from `commands.toml` and `usage.toml`.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from gugabobo.errors import Refusal
from gugabobo.locales import Catalog, entries

Rows = Sequence[tuple[str, str]]
Parameter = TyperArgument | TyperOption
WIDEST_NAME = 26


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


def usage_line(text: Catalog, ctx: Any) -> str:
    arguments = [spelling(each) for each in ctx.command.params if isinstance(each, TyperArgument)]
    rest = "usage.a_command" if isinstance(ctx.command, Group) else "usage.any_options"
    return text("usage.line", words=" ".join([ctx.command_path, *arguments, text(rest)]))


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        text, path = owners_text(), ctx.command_path.split()[1:]
        lines = [usage_line(text, ctx), "", about(text, path)]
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
        lines = [usage_line(text, ctx), "", about(text, path)]
        for title, names in self.sections().items():
            rows = [(name, summary(text, [*path, name])) for name in names]
            lines += _section(text(f"usage.{title}"), rows)
        return "\n".join([*lines, "", text("usage.more", command=ctx.command_path)])
