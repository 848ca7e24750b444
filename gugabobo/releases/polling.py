"""When pull requests are looked at: approved ones often, and the rest now and then."""

from collections.abc import Iterator

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind, Schedule, schedule_lane
from gugabobo.jobs.control import descends_from
from gugabobo.jobs.queue import ensure
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.releases import cards, pulls
from gugabobo.releases.tables import PullRequest
from gugabobo.services import Services

POLL_APPROVED = JobKind("pulls.approved")
POLL_ALL = JobKind("pulls.all")
SLOWER = 4
"""How much less often a card that nobody has answered is checked against GitHub."""


def follow_everything(tx: Tx) -> int:
    """Gives the job's id."""
    return ensure(tx, POLL_ALL, lane=schedule_lane("pulls"))


def failures(tx: Tx, poll_id: int) -> list[str]:
    """Each pull request that this job could not bring up to date, with the cause."""
    failed = select(JobRow).filter_by(kind=pulls.FOLLOW.name, status=Status.FAILED)
    return [
        f"{tx.require(PullRequest, job.args['pull_id']).name}: {job.error}"
        for job in tx.scalars(failed.where(descends_from(poll_id)).order_by(JobRow.id))
    ]


def follow_approved(tx: Tx) -> None:
    for card in cards.approved(tx):
        pulls.follow(tx, card.payload["pull_id"])


async def poll_approved(_services: Services, job: Job) -> None:
    await job.commit(follow_approved)


async def poll_all(_services: Services, job: Job) -> None:
    def follow_all(tx: Tx) -> None:
        for pull in pulls.still_open(tx):
            pulls.follow(tx, pull.id)

    await job.commit(follow_all)


def schedules(services: Services) -> Iterator[Schedule]:
    seconds = services.settings.merge_poll_seconds
    yield Schedule("merges", POLL_APPROVED, seconds, when=lambda tx: bool(cards.approved(tx)))
    yield Schedule("pulls", POLL_ALL, seconds * SLOWER, when=lambda tx: bool(pulls.still_open(tx)))
