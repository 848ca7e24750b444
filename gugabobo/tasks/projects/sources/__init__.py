"""Where work comes from. Each is a module with a `SOURCE`, named for its type in the policy."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from importlib import import_module
from typing import TYPE_CHECKING, Generic, TypeVar

from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.tables import TaskStatus

if TYPE_CHECKING:
    from typing import Any

    from gugabobo.tasks.projects.look import Look

HANDED_OVER = ("comment", "queued", "review-request")
"""These need no project: they hold in each repository that has an agent."""

Config = TypeVar("Config")
Plans = AsyncGenerator[Plan, None]


class Source(ABC, Generic[Config]):
    @abstractmethod
    def find(self, look: "Look", config: Config) -> Plans:
        """The best first. It only reads, and notes why it passes over anything."""

    async def tend(self, look: "Look", config: Config) -> None:
        """Upkeep on each tick, whichever source wins it."""

    async def prepare(self, look: "Look", plan: Plan, token: str) -> Plan | None:
        """Just before the claim; safe to repeat. None if the work is no longer wanted."""
        return plan

    async def claimed(self, look: "Look", plan: Plan) -> None:
        """After the claim has won; safe to repeat."""

    async def finished(self, look: "Look", plan: Plan, status: TaskStatus) -> None:
        """After a claimed task has ended; safe to repeat."""


def source(name: str) -> "Source[Any]":
    """Imported when it is first used."""
    found: Source[Any] = import_module(f"{__name__}.{name.replace('-', '_')}").SOURCE
    return found
