from collections.abc import Iterator

from gugabobo import approvals
from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind, Schedule
from gugabobo.jobs.queue import ensure
from gugabobo.releases import cards, following, pulls
from gugabobo.services import Services, Wiring

POLL_APPROVED = JobKind("pulls.approved")
POLL_ALL = JobKind("pulls.all")
SLOWER = 4
"""How much less often a card that nobody has answered is checked against GitHub."""


def follow_everything(tx: Tx) -> int:
    """Gives the job's id."""
    return ensure(tx, POLL_ALL, lane="schedule:pulls")


async def poll_approved(_services: Services, job: Job) -> None:
    await job.commit(following.follow_approved)


async def poll_all(_services: Services, job: Job) -> None:
    await job.commit(following.follow_all)


def schedules(services: Services) -> Iterator[Schedule]:
    seconds = services.settings.merge_poll_seconds
    yield Schedule(
        "merges", POLL_APPROVED, seconds, when=lambda tx: bool(following.approved_pulls(tx))
    )
    yield Schedule("pulls", POLL_ALL, seconds * SLOWER, when=lambda tx: bool(pulls.still_open(tx)))


WIRING = Wiring(
    {
        pulls.FOLLOW: following.follow,
        approvals.decided_job(cards.KIND): following.decided,
        POLL_APPROVED: poll_approved,
        POLL_ALL: poll_all,
    },
    schedules,
)
