"""What one process shares: handed to every job handler, route and command."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gugabobo.config import Settings
from gugabobo.config.environment import SettingsSource
from gugabobo.config.redaction import Redactor
from gugabobo.db.engine import Database, Tx, database_url
from gugabobo.errors import Refusal
from gugabobo.jobs import Job, JobKind, Schedule
from gugabobo.jobs.tables import JobRow
from gugabobo.locales import Catalog
from gugabobo.messaging.channel import Channel, load_channels

if TYPE_CHECKING:
    from gugabobo.github import GitHub
    from gugabobo.sandbox import Sandbox

T = TypeVar("T")


class Services:
    """Clients are made on first use, so that a command imports only what it needs."""

    def __init__(self, source: SettingsSource) -> None:
        self.source = source
        try:
            is_new = not (folder := self.settings.data_dir).exists()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_new:  # by default it is in the current folder, which may be a checkout
                (folder / ".gitignore").write_text("*\n")
        except OSError as error:
            raise Refusal("config.unwritable", path=folder, cause=error.strerror) from None
        self.db = Database(database_url(self.settings))
        self._shared: dict[Callable[[Services], Any], Any] = {}
        self._redactor = (self.settings, Redactor(self.settings))

    @property
    def settings(self) -> Settings:
        return self.source.current()

    @property
    def text(self) -> Catalog:
        return Catalog(self.settings.language)

    def redact(self, text: str) -> str:
        if (settings := self.settings) is not self._redactor[0]:
            self._redactor = (settings, Redactor(settings))
        return self._redactor[1](text)

    @cached_property
    def channels(self) -> dict[str, Channel]:
        return load_channels(self.settings)

    @cached_property
    def github(self) -> "GitHub":
        from gugabobo.github import GitHub

        return GitHub(self.settings)

    @cached_property
    def sandbox(self) -> "Sandbox":
        from gugabobo.sandbox import Sandbox

        return Sandbox(self.settings)

    def shared(self, make: Callable[["Services"], T]) -> T:
        """The process's one `make(services)`: a package's cache or client."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    async def aclose(self) -> None:
        made = vars(self)
        clients = [made.get("github"), made.get("sandbox"), *made.get("channels", {}).values()]
        for client in (*self._shared.values(), *clients):
            if close := getattr(client, "aclose", None):
                await close()
        self.db.close()


Handler = Callable[[Services, Job], Awaitable[None]]


def lazily(place: str) -> Handler:
    """The handler `module:name`, imported off the event loop when its first job runs."""
    module, _, name = place.partition(":")

    async def handle(services: Services, job: Job) -> None:
        await getattr(await asyncio.to_thread(import_module, module), name)(services, job)

    return handle


@dataclass(frozen=True)
class Wiring:
    """What a package adds to a running bot. `app.py` lists them all."""

    handlers: Mapping[JobKind, Handler] = field(default_factory=dict)
    schedules: Callable[[Services], Iterable[Schedule]] = lambda _services: ()
    background: Iterable[Callable[[Services], Awaitable[None]]] = ()
    """Each runs beside the worker of a long-lived process, until it returns or is cancelled."""
    on_retry: Iterable[Callable[[Tx, JobRow], None]] = ()
    """Each is shown any job that an owner retries, to bring its own records of that work along."""
