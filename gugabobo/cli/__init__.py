"""The `gugabobo` command. Only the module of the command that was typed is imported."""

import gc
import io
import sys
from importlib import import_module

import typer

from gugabobo.cli import help, mistakes

# Each name leads to a function, or to a `typer.Typer` with subcommands. Their words are in
# `commands.toml`, and the sections' titles in `usage.toml`.
SECTIONS = {
    "set_up": {
        "init": "init:init",
        "doctor": "doctor:doctor",
        "config": "config:app",
        "runner": "runner:app",
        "db": "db:app",
        "deployment": "deployment:app",
    },
    "run": {
        "serve": "serve:serve",
        "api": "serve:api",
        "daemon": "serve:daemon",
        "worker": "serve:worker",
        "telegram": "telegram:app",
        "status": "status:status",
    },
    "chat": {
        "chat": "chat:chat",
        "messages": "messages:app",
        "memory": "memory:app",
        "summary": "summary:app",
        "feedback": "feedback:app",
        "access": "access:app",
    },
    "github": {
        "review": "review:app",
        "issue": "issue:app",
        "pr": "pr:app",
    },
    "work": {
        "improve": "improve:app",
        "run": "projects:run",
        "tasks": "tasks:app",
        "runs": "runs:app",
        "execution": "execution:app",
    },
    "policy": {
        "locks": "locks:app",
        "pause": "maintenance:pause",
        "resume": "maintenance:resume",
        "agents": "policy:agents",
        "skills": "policy:skills",
        "repos": "policy:repos",
    },
    "reports": {
        "costs": "reports:costs",
        "digest": "reports:digest",
        "report": "reports:report",
    },
}
COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}


class _Root(help.Group):
    def sections(self) -> dict[str, list[str]]:
        return {title: list(section) for title, section in SECTIONS.items()}


def build(chosen: str | None) -> typer.Typer:
    app = typer.Typer(
        cls=_Root,
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, place in COMMANDS.items():
        module, _, attribute = place.partition(":")
        if name != chosen:
            app.command(name)(lambda: None)
            continue
        target = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(target, typer.Typer):
            for subcommand in target.registered_commands:
                subcommand.cls = help.Command
            app.add_typer(target, name=name, cls=help.Group, no_args_is_help=True)
        else:
            app.command(name, cls=help.Command)(target)
    return app


def main() -> None:
    # By default the collector walks every imported module again and again as the process starts.
    gc.set_threshold(300_000)
    # SQLite lets go of the interpreter at every row. Beside a busy thread, each row would cost the
    # default 5 ms.
    sys.setswitchinterval(0.0005)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it would use a code page that lacks most of what people write.
        sys.stdout.reconfigure(encoding="utf-8")
    if sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        typer.echo(f"gugabobo {version('gugabobo')}")
        return
    app = build(next((word for word in sys.argv[1:] if word != "--"), None))
    try:
        sys.exit(app(prog_name="gugabobo", standalone_mode=False))
    except typer.Abort:
        sys.exit(help.owners_text()("usage.aborted"))
    except typer.TyperException as error:
        typer.echo(mistakes.complaint(error), err=True)
        sys.exit(error.exit_code)
