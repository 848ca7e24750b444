"""What the scans for pull requests and for issues share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from gugabobo import llm, maintenance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.github import Unavailable
from gugabobo.github.models import Repository
from gugabobo.jobs import Job, JobKind, schedule_lane
from gugabobo.jobs.queue import ensure
from gugabobo.people import Actor, Role, audit
from gugabobo.services import Services

log = logging.getLogger(__name__)
SIDE_BY_SIDE = 4
"""Hundreds of requests begun at once would hold up the event loop, and every other GitHub job."""


def require_ready(tx: Tx, settings: Settings) -> None:
    maintenance.require_running(tx, settings)
    if not settings.github_organization:
        raise Refusal("tasks.no_organization")
    llm.code_chain(settings)


@dataclass(frozen=True)
class Scan:
    kind: JobKind
    schedule: str


def request_scan(tx: Tx, settings: Settings, actor: Actor, scan: Scan) -> int:
    """One by hand, which takes its turn with the scheduled ones. Gives the job's id."""
    actor.require(Role.OWNER)
    require_ready(tx, settings)
    audit(tx, actor, scan.kind.name, "organization")
    return ensure(tx, scan.kind, {"by_hand": True}, lane=schedule_lane(scan.schedule))


async def may_scan(services: Services, job: Job) -> bool:
    """Whoever asked by hand is told why not. A scheduled scan leaves no failed job each time."""
    try:
        await services.db.read(require_ready, services.settings)
    except Refusal as cause:
        if job.args.get("by_hand"):
            raise
        log.warning("No %s: %s", job.kind, cause)
        return False
    return True


async def active_repositories(services: Services) -> list[Repository]:
    found = await services.github.repositories(services.settings.github_organization)
    return [repo for repo in found if not (repo.archived or repo.disabled)]


async def visit_each(
    services: Services,
    repositories: Iterable[Repository],
    visit: Callable[[Repository], Awaitable[None]],
) -> dict[str, str]:
    """One that cannot be read holds up no other. Gives the causes, by repository."""
    problems: dict[str, str] = {}
    room = asyncio.Semaphore(SIDE_BY_SIDE)

    async def in_turn(repository: Repository) -> None:
        async with room:
            try:
                await visit(repository)
            except (Refusal, Unavailable, ValueError) as error:
                log.warning("Cannot scan %s: %s", repository.full_name, error)
                problems[repository.full_name] = services.redact(str(error))

    # A rate limit ends every visit at its next request, and the scan then starts over later.
    ended = await asyncio.gather(*map(in_turn, repositories), return_exceptions=True)
    if faults := [result for result in ended if result]:
        raise next((fault for fault in faults if isinstance(fault, Later)), faults[0])
    return problems
