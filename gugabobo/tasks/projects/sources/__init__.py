"""Where work comes from. Each is a module with a `SOURCE`, named for its type in the policy."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from importlib import import_module
from typing import Any, Generic, TypeVar

from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.tables import TaskStatus

HANDED_OVER = ("comment", "queued", "review-request")
"""These need no project: they hold in each repository that has an agent."""

Config = TypeVar("Config")
Plans = AsyncGenerator[Plan, None]


class Source(ABC, Generic[Config]):
    @abstractmethod
    def find(self, search: Search, config: Config) -> Plans:
        """The best first. It only reads, and notes why it passes over anything."""

    async def tend(self, search: Search, config: Config) -> None:
        """Upkeep on each tick, whichever source wins it."""

    async def prepare(self, scope: Scope, plan: Plan, token: str) -> Plan | None:
        """Just before the first claim; safe to repeat. None if the work is no longer wanted."""
        return plan

    async def claimed(self, scope: Scope, plan: Plan) -> None:
        """After the claim has won; safe to repeat."""

    async def finished(self, scope: Scope, plan: Plan, status: TaskStatus) -> None:
        """After a claimed task has ended; safe to repeat."""


def source(name: str) -> Source[Any]:
    """Imported when it is first used."""
    found: Source[Any] = import_module(f"{__name__}.{name.replace('-', '_')}").SOURCE
    return found
