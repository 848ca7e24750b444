"""Writes .env.example, docs/settings.md and docs/commands.md from the code."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from gugabobo.config import catalogue
from gugabobo.config.descriptions import descriptions
from gugabobo.config.environment import PREFIX, variable
from gugabobo.ops.settings_file import needs_restart, written
from scripts import commands

ROOT = Path(__file__).parent.parent
EXAMPLE_HEAD = """\
# Copy this file to .env and take the "#" off the lines that you want to change.
# Each line shows its default, and ↻ marks those that need a restart.
# `gugabobo init` writes a .env for you.
"""
PAGE_HEAD = f"""\
# Settings

Settings come from the environment and from `.env` in the working folder; the environment wins. Each
name starts with `{PREFIX}`, and an empty value means the default. An edit to `.env` counts at once,
but a setting that is marked ↻ needs a restart. A row says where it differs from these rules. A path
may start with `~`, which means your home unless a folder has that very name.
`make reference` writes this page.
"""


def _fields(area: type[BaseModel]) -> Iterator[tuple[str, str, str]]:
    """The name, default and meaning of each setting."""
    for name in catalogue.fields_of(area):
        default = area.model_fields[name].get_default(call_default_factory=True)
        yield name.upper(), written(default), descriptions()[variable(name)]


def files() -> dict[Path, str]:
    example, page = [EXAMPLE_HEAD], [PAGE_HEAD]
    for area in catalogue.areas():
        example.append(f"## {area.__doc__}\n")
        page += [f"## {area.__doc__}\n", "| Name | Default | Meaning |", "|---|---|---|"]
        for name, default, meaning in _fields(area):
            mark = " ↻" * needs_restart(name.lower())
            example.append(f"# {meaning}{mark}\n#{PREFIX}{name}={default}\n")
            named = f"`{name}`{mark}"
            cells = (named, f"`{default}`" if default else "", meaning.replace("|", r"\|"))
            page.append(f"| {' | '.join(cells)} |")
        page.append("")
    return {
        ROOT / ".env.example": "\n".join(example),
        ROOT / "docs/settings.md": "\n".join(page),
        ROOT / "docs/commands.md": commands.page(),
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
