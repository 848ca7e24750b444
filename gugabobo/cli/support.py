"""What commands share: the services, refusals as errors, and output for people or programs."""

import asyncio
import inspect
import json
import logging
import signal
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from datetime import datetime
from functools import wraps
from typing import Annotated, Any

import typer

from gugabobo.config.environment import SettingsSource
from gugabobo.db import Base
from gugabobo.errors import Later, Outage, Refusal
from gugabobo.locales import Catalog
from gugabobo.ops import backups, logs, release
from gugabobo.services import Services

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Limit = Annotated[int, typer.Option(min=1, max=100_000, help="The most rows to show.")]
Record = Base | Mapping[str, Any]
Function = Callable[..., Coroutine[Any, Any, None]]
LONGEST_CELL = 80
THREADS = 24
"""Each model call passes through one, so there are more than maintenance jobs can occupy."""
# Text from outside must not be able to move the cursor or retitle the window.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10}, "\ufffd") | {13: ""}


@contextmanager
def refusals(text: Catalog, *others: Catalog) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        words = refusal.render(text).split("\n")
        for other in others:
            words = [
                line for line in refusal.render(other).split("\n") if line not in words
            ] + words
        typer.echo("\n".join(words).translate(_CONTROLS), err=True)
        raise typer.Exit(1) from None
    except (Later, Outage) as fault:
        typer.echo(text("cli.try_later", cause=fault).translate(_CONTROLS), err=True)
        raise typer.Exit(1) from None


def command(function: Function) -> Callable[..., None]:
    """Makes a Typer command of `async def name(services, <arguments and options>)`."""

    def prepare(services: Services) -> None:
        # What it wrote would be lost if the deployment went back to its backup.
        if release.is_held():
            raise Refusal("deployment.held")
        backups.migrate(services)

    return _command(function, prepare)


def long_lived(function: Function) -> Callable[..., None]:
    """For a command that waits out a deployment's hold."""
    return _command(function, backups.migrate)


def without_database(function: Function) -> Callable[..., None]:
    """For a command that must leave the database as it is, or work when it is broken."""
    return _command(function, lambda _services: None)


def _command(function: Function, prepare: Callable[[Services], None]) -> Callable[..., None]:
    async def run(source: SettingsSource, arguments: dict[str, Any]) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        async with aclosing(Services(source)) as services:
            logs.configure(services.redact, logging.WARNING)
            prepare(services)
            await function(services, **arguments)

    @wraps(function)
    def start(**arguments: Any) -> None:
        # Settings that cannot be read do not say which language is wanted.
        with refusals(Catalog("en"), Catalog("zh")):
            source = SettingsSource()
        with refusals(Catalog(source.current().language)):
            # Not uvloop, which copies the whole process for each git that it starts.
            asyncio.run(run(source, arguments))

    signature = inspect.signature(function)
    visible = list(signature.parameters.values())[1:]
    start.__signature__ = signature.replace(parameters=visible)  # type: ignore[attr-defined]
    return start


@contextmanager
def interruptible() -> Iterator[None]:
    """For a prompt, which blocks the loop: the loop's own handler would swallow Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def confirm(question: str) -> None:
    with interruptible():
        typer.confirm(question.translate(_CONTROLS), abort=True)


def say(text: str) -> None:
    typer.echo(text.translate(_CONTROLS))


def print_json(value: object) -> None:
    def plain(item: object) -> object:
        if isinstance(item, Base):
            return item.as_dict()
        return item.isoformat() if isinstance(item, datetime) else str(item)

    typer.echo(json.dumps(value, default=plain, ensure_ascii=False, indent=2))


def _cell(services: Services, value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(services.settings.timezone):%Y-%m-%d %H:%M}"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _fields(record: Record) -> Mapping[str, Any]:
    return record.as_dict() if isinstance(record, Base) else record


def show(services: Services, record: Record, as_json: bool) -> None:
    if as_json:
        return print_json(record)
    return say("\n".join(f"{k}: {_cell(services, v)}" for k, v in _fields(record).items()))


def show_list(
    services: Services, records: Sequence[Record], columns: Sequence[str], as_json: bool
) -> None:
    """JSON has every field; the table has `columns`."""
    if as_json:
        return print_json(records)
    if not records:
        return say(services.text("cli.nothing"))
    from rich.cells import cell_len, set_cell_size

    rows = [list(columns)]
    for fields in map(_fields, records):
        rows.append([" ".join(_cell(services, fields[name]).split()) for name in columns])
    widths = [min(max(map(cell_len, cells)), LONGEST_CELL) for cells in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            set_cell_size(cell, width)
            if cell_len(cell) <= width
            else set_cell_size(cell, width - 1) + "…"
            for cell, width in zip(row, widths, strict=True)
        )
        say("  ".join(cells).rstrip())
    return None
