from collections.abc import Iterator

from sqlalchemy import select

from gugabobo import approvals, maintenance
from gugabobo.db import Tx
from gugabobo.jobs import JobKind, Schedule
from gugabobo.releases import outcomes
from gugabobo.releases.polling import SLOWER
from gugabobo.services import Services, Wiring, lazily
from gugabobo.tasks.fix import gates, improvements, issues, pull_endings, repairs, scan, sweeping
from gugabobo.tasks.fix.tables import Improvement

SWEEP = JobKind("sandbox.sweep", "sandbox", max_attempts=1)
SWEEP_SECONDS = 600


def schedules(services: Services) -> Iterator[Schedule]:
    settings = services.settings

    def running(tx: Tx) -> bool:
        return not maintenance.paused(tx, services.settings)

    if not settings.github_configured:
        return
    if settings.github_issue_enabled and settings.github_organization:
        seconds = settings.github_issue_interval_seconds
        yield Schedule(issues.SCAN.schedule, issues.SCAN.kind, seconds, when=running)
    yield Schedule(
        "repairs",
        repairs.LOOK,
        settings.merge_poll_seconds * SLOWER,
        when=lambda tx: running(tx) and bool(repairs.ours(tx)),
    )
    ever_used = select(Improvement.id).limit(1)
    yield Schedule("sweep", SWEEP, SWEEP_SECONDS, when=lambda tx: bool(tx.scalar(ever_used)))


WIRING = Wiring(
    {
        issues.SCAN.kind: scan.scan,
        issues.EVALUATE: lazily(f"{__package__}.evaluation:evaluate"),
        issues.GIVE_UP: lazily(f"{__package__}.evaluation:give_up"),
        improvements.RUN: lazily(f"{__package__}.running:run"),
        improvements.GIVE_UP: lazily(f"{__package__}.running:give_up"),
        improvements.PROPOSE: lazily(f"{__package__}.proposals:propose"),
        SWEEP: sweeping.sweep,
        approvals.decided_job(improvements.PLAN_CARD): gates.decided,
        approvals.decided_job(improvements.PUSH_CARD): gates.decided,
        repairs.LOOK: repairs.look,
        outcomes.ENDED: pull_endings.pull_ended,
    },
    schedules,
    on_retry=[improvements.follow_retry, issues.follow_retry],
)
