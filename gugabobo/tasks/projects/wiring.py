"""Handlers load when their first job runs, so a bot with no policy imports none of this."""

from collections.abc import Awaitable, Callable, Iterator
from importlib import import_module

from sqlalchemy import select

from gugabobo.approvals import decided_job
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job, Schedule
from gugabobo.services import Services, Wiring
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.projects.tables import Assignment, Stage


def _handler(module: str, name: str) -> Callable[[Services, Job], Awaitable[None]]:
    async def handle(services: Services, job: Job) -> None:
        await getattr(import_module(f"{__package__}.{module}"), name)(services, job)

    return handle


def _any_unsettled(tx: Tx) -> bool:
    rows = select(Assignment.task_id).where(Assignment.stage.in_((Stage.PENDING, Stage.ACTIVE)))
    return tx.scalar(rows.limit(1)) is not None


def schedules(services: Services) -> Iterator[Schedule]:
    settings = services.settings
    yield Schedule("assignments", kinds.SWEEP, settings.cancel_poll_seconds, when=_any_unsettled)
    if not settings.policy:
        return
    from gugabobo.policy import current

    yield Schedule("policy", kinds.SYNC, settings.policy_poll_seconds)
    try:
        policy = current(services)
    except Refusal:
        return  # The sync job tells the owner.
    if not settings.github_configured:
        return
    for repo in filter(policy.agents_for, policy.rules.repos):
        every = settings.policy_poll_seconds
        yield Schedule(f"handovers:{repo}", kinds.SCAN, every, args={"repo": repo})
    for project in policy.projects.values():
        if project.enabled:
            yield Schedule(
                f"project:{project.id}",
                kinds.TICK,
                cron=project.schedule,
                zone=project.timezone or settings.timezone,
                args={"project": project.id},
            )


async def _introduce(services: Services) -> None:
    if services.settings.policy:
        await import_module(f"{__package__}.sync").introduce(services)


WIRING = Wiring(
    handlers={
        kinds.SYNC: _handler("sync", "follow"),
        kinds.TICK: _handler("ticks", "tick"),
        kinds.SCAN: _handler("ticks", "scan"),
        kinds.CLAIM: _handler("starting", "claim"),
        kinds.CLAIM_FAILED: _handler("starting", "give_up"),
        kinds.SWEEP: _handler("watching", "sweep"),
        kinds.WATCH: _handler("watching", "watch"),
        kinds.ENDED: _handler("ending", "ended"),
        kinds.REPORT: _handler("ending", "report"),
        kinds.REPORT_FAILED: _handler("ending", "give_up"),
        decided_job(kinds.CARD): _handler("cards", "decided"),
    },
    schedules=schedules,
    background=[_introduce],
)
