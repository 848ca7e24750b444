"""What keeps an approved merge from going ahead, other than its checks."""

from sqlalchemy import select

from gugabobo import maintenance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import switches
from gugabobo.jobs.tables import UNFINISHED, JobRow

OBJECTION = "objection"
"""The subject of a job that has yet to act on an owner's words that may stop a merge."""
HELD_LANE = "held:"
"""Starts the name of the lane in which a stopped channel's messages wait."""
_OBJECTIONS = select(JobRow.lane).where(JobRow.subject == OBJECTION, JobRow.status.in_(UNFINISHED))


def objected(tx: Tx) -> bool:
    """Which pull request is meant is known only once that job runs, so every merge waits."""
    return tx.scalar(_OBJECTIONS.limit(1)) is not None


def lasting(tx: Tx, settings: Settings) -> str | None:
    """The catalogue entry for a hold that only an owner can lift."""
    if maintenance.paused(tx, settings):
        return "tasks.paused"
    if tx.scalar(_OBJECTIONS.where(JobRow.lane.startswith(HELD_LANE)).limit(1)):
        return "releases.objection_held"
    return "releases.unwatched" if switches.is_off(tx, switches.SCHEDULER) else None
