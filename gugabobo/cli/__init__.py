"""The `gugabobo` command. Only the module of the command that was typed is imported."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

# Each name leads to a function, or to a `typer.Typer` with subcommands.
SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Set up": {
        "init": ("setup:init", "Ask for what is needed, check it and write .env."),
        "doctor": ("setup:doctor", "Check the settings and each service, changing nothing."),
        "config": ("config:app", "Show the settings and load the policy."),
        "runner": ("runner:app", "Build the image in which code is changed and checked."),
        "db": ("db:app", "Find, back up, restore and copy the database."),
        "deployment": ("deployment:app", "Deploy the bot's own main branch, and record it."),
    },
    "Run": {
        "serve": ("serve:serve", "Run everything: channels, chat, dashboard and maintenance."),
        "api": ("serve:api", "Run channels, chat and HTTP, with no scheduled maintenance."),
        "daemon": ("serve:daemon", "Run GitHub maintenance only."),
        "worker": ("serve:worker", "Run jobs from some queues, on this or another machine."),
        "telegram": ("telegram:app", "Run the Telegram channel alone."),
        "status": ("status:status", "Show the state of the bot."),
        "execution": ("execution:app", "List, cancel and retry jobs."),
    },
    "Chat": {
        "chat": ("chat:chat", "Talk to the bot from the terminal."),
        "messages": ("messages:app", "List, search, export and import messages."),
        "memory": ("memory:app", "Long-term memories."),
        "summary": ("summary:app", "Rolling summaries of conversations."),
        "feedback": ("feedback:app", "What people have asked to be improved."),
        "access": ("access:app", "People's roles."),
    },
    "GitHub": {
        "review": ("review:app", "Review pull requests, or a local branch."),
        "issue": ("issue:app", "Evaluate and claim issues."),
        "improve": ("improve:app", "Turn feedback into a pull request."),
        "tasks": ("tasks:app", "All work on repositories."),
        "pr": ("pr:app", "Follow, approve and reject pull requests."),
        "run": ("projects:run", "Run a project's next task, or an agent on one issue."),
        "runs": ("runs:app", "What agents have done."),
        "locks": ("projects:locks", "Which projects are busy."),
        "pause": ("projects:pause", "Stop all maintenance."),
        "resume": ("projects:resume", "Start maintenance again."),
        "agents": ("policy:agents", "The policy's agent profiles."),
        "skills": ("policy:skills", "The policy's skills."),
        "repos": ("policy:repos", "The policy's repositories."),
    },
    "Reports": {
        "costs": ("reports:costs", "Tokens and cost by day, week, project, agent or model."),
        "digest": ("reports:digest", "The daily digest."),
        "report": ("reports:report", "Export a static, read-only report."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class _Sections(TyperGroup):
    def format_commands(self, ctx: object, formatter: Any) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])


def build(chosen: str | None) -> typer.Typer:
    app = typer.Typer(
        help="咕嘎BoBo: a companion on Telegram and QQ that looks after your GitHub organisation.",
        cls=_Sections,
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, (place, summary) in COMMANDS.items():
        module, _, attribute = place.partition(":")
        if name != chosen:
            app.command(name, short_help=summary)(lambda: None)
            continue
        target = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(target, typer.Typer):
            app.add_typer(target, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, help=target.__doc__ or summary)(target)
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
    build(sys.argv[1] if sys.argv[1:] else None)(prog_name="gugabobo")
