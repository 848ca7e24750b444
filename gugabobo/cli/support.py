"""From a coroutine to a command: it gets the services, and a refusal becomes an error."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from functools import wraps
from typing import Any

import typer

from gugabobo.cli.terminal import warn
from gugabobo.config.environment import SettingsSource
from gugabobo.config.redaction import Redactor
from gugabobo.errors import Later, Outage, Refusal
from gugabobo.locales import Catalog
from gugabobo.ops import backups, logs, release
from gugabobo.services import Services

Function = Callable[..., Coroutine[Any, Any, None]]
THREADS = 24
"""Each model call passes through one, so there are more than maintenance jobs can occupy."""


@contextmanager
def refusals(text: Catalog, *others: Catalog, redact: Callable[[str], str] = str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        words = refusal.render(text).split("\n")
        for other in others:
            words = [
                line for line in refusal.render(other).split("\n") if line not in words
            ] + words
        warn(redact("\n".join(words)))
        raise typer.Exit(1) from None
    except (Later, Outage) as fault:
        warn(redact(text("cli.try_later", cause=fault)))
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
        # Providers quote a key in their errors. `init` may have been given one since the start.
        text = Catalog(source.current().language)
        with refusals(text, redact=lambda words: Redactor(source.current())(words)):
            # Not uvloop, which copies the whole process for each git that it starts.
            asyncio.run(run(source, arguments))

    signature = inspect.signature(function)
    visible = list(signature.parameters.values())[1:]
    start.__signature__ = signature.replace(parameters=visible)  # type: ignore[attr-defined]
    return start
