"""The text of docs/commands.md, from the commands and their English help."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from gugabobo import cli
from gugabobo.cli import help
from gugabobo.locales import Catalog

HEAD = """\
# Commands

Each follows `gugabobo`, and its `--help` explains its arguments and options. Help, tables and
states are in the language of `GUGABOBO_LANGUAGE`. `--json` gives every field as it is stored, the
same in both languages, so use it in scripts. A refusal exits with 1, and a mistyped command with 2.
A command does not wait for a job that is put off for over ten minutes: it gives the cause and ends.
`gugabobo --version` prints the version. `make reference` writes this page.

## Which one?

| To | Use | Its ids are those of |
|---|---|---|
| Turn feedback into a change, or read a change's diff | `improve` | Improvements |
| Start work on a project or an issue now | `run` | |
| See what was done, step by step, and what it cost | `tasks` | Tasks |
| See one project's tasks, those that failed, or why it took no work | `runs` | Tasks |
| Stop something, or try it again | `execution` | Jobs |

A task is one review, evaluation or change to code. A change to code is also an improvement, which
holds its diff; `improve list` gives both ids. Jobs carry out tasks, and replies and sends too.
"""


def tree(name: str) -> Iterator[tuple[list[str], Any]]:
    """The command of that name and those under it, each with the words that lead to it."""
    root: Any = get_command(cli.build(name))
    yield [name], root.commands[name]
    for inner, command in getattr(root.commands[name], "commands", {}).items():
        yield [name, inner], command


def page() -> str:
    text, lines = Catalog("en"), [HEAD]
    for title, section in cli.SECTIONS.items():
        lines += [f"## {text(f'usage.{title}').rstrip(':')}\n"]
        lines += ["| Command | Options | Does |", "|---|---|---|"]
        for path, command in (found for name in section for found in tree(name)):
            if command.hidden or isinstance(command, help.Group):
                continue
            typed = list(map(help.spelling, command.params))
            arguments = [each for each in typed if not each.startswith("-")]
            options = " ".join(f"`{each}`" for each in typed if each.startswith("-"))
            about = " ".join(help.about(text, path).split())
            lines.append(f"| `{' '.join(path + arguments)}` | {options} | {about} |")
        lines.append("")
    return "\n".join(lines)
