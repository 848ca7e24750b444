"""Handlers load when their first job runs, so a bot with no policy imports none of this."""

from collections.abc import Iterator

from sqlalchemy import select

from gugabobo import maintenance
from gugabobo.approvals import HANDOVER, decided_job
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Schedule
from gugabobo.services import Services, Wiring, lazily
from gugabobo.tasks.projects import kinds
from gugabobo.tasks.projects.tables import HELD, Assignment
from gugabobo.tasks.records import RECLAIM

DAY_SECONDS = 86_400


def _any_unsettled(tx: Tx) -> bool:
    return tx.scalar(select(Assignment.task_id).where(HELD).limit(1)) is not None


def schedules(services: Services) -> Iterator[Schedule]:
    settings = services.settings
    yield Schedule("assignments", kinds.SWEEP, settings.cancel_poll_seconds, when=_any_unsettled)
    if not settings.policy:
        return
    from gugabobo.policy import current

    try:
        policy = current(services)
    except Refusal:
        return  # The sync job tells the owner.
    if not settings.github_configured:
        return
    for repo in filter(policy.agents_for, policy.rules.repos):
        every = settings.policy_poll_seconds
        yield Schedule(f"handovers:{repo}", kinds.SCAN, every, args={"repo": repo})
    projects = [project for project in policy.projects.values() if project.enabled]
    for repo in {*policy.rules.repos, *(project.repo for project in projects)}:
        if labels := sorted(policy.labels_people_apply(repo)):
            # Named for the labels too, so that a new one does not wait for tomorrow.
            yield Schedule(
                f"labels:{repo}:{','.join(labels)}",
                kinds.LABELS,
                DAY_SECONDS,
                args={"repo": repo, "labels": labels},
                when=lambda tx: not maintenance.paused(tx, services.settings),
            )
    for project in projects:
        yield Schedule(
            f"project:{project.id}",
            kinds.TICK,
            cron=project.schedule,
            zone=project.timezone or settings.timezone,
            args={"project": project.id},
        )


WIRING = Wiring(
    handlers={
        kinds.TICK: lazily(f"{__package__}.picking.jobs:tick"),
        kinds.SCAN: lazily(f"{__package__}.picking.jobs:scan"),
        kinds.DECLINE: lazily(f"{__package__}.picking.replies:answer"),
        kinds.LABELS: lazily(f"{__package__}.labels:offer"),
        kinds.CLAIM: lazily(f"{__package__}.running.starting:claim"),
        kinds.CLAIM_FAILED: lazily(f"{__package__}.running.starting:give_up"),
        kinds.SWEEP: lazily(f"{__package__}.running.watching:sweep"),
        kinds.WATCH: lazily(f"{__package__}.running.watching:watch"),
        kinds.ENDED: lazily(f"{__package__}.running.ending:ended"),
        kinds.REPORT: lazily(f"{__package__}.running.ending:report"),
        kinds.REPORT_FAILED: lazily(f"{__package__}.running.ending:give_up"),
        RECLAIM: lazily(f"{__package__}.running.retrying:reclaim"),
        decided_job(HANDOVER): lazily(f"{__package__}.picking.cards:decided"),
    },
    schedules=schedules,
)
