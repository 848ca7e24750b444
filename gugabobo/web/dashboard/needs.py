"""What waits for an owner."""

from dataclasses import dataclass

from sqlalchemy import select

from gugabobo import approvals
from gugabobo.approvals import Approval
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.releases import cards, holds
from gugabobo.releases.tables import PullRequest
from gugabobo.tasks.fix import listing
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import OPEN, Task, TaskStatus


@dataclass(frozen=True)
class Needs:
    pulls: list[PullRequest]
    cards: list[Approval]
    plans: list[Json]
    """Improvements that wait with no card: a plan from feedback, or a diff to inspect."""
    merging: list[PullRequest]
    """Approved, and waiting only for CI."""
    hold: str | None
    """The catalogue entry that says why those will not merge by themselves."""

    @property
    def stuck(self) -> list[PullRequest]:
        """Approved, but waiting will not merge them."""
        return [pull for pull in self.merging if pull.checks_status == "failure"]

    @property
    def count(self) -> int:
        return len(self.pulls) + len(self.cards) + len(self.plans) + len(self.stuck)


def gather(tx: Tx, settings: Settings) -> Needs:
    asked = approvals.open_cards(tx)
    approved = cards.approved(tx)
    plans = select(Improvement).join(Task)
    ready = plans.where(Improvement.runner_status == RunnerStatus.CHANGES_READY)
    ready = ready.where(Improvement.approval_status == PlanStatus.APPROVED)
    held = tx.scalars(plans.where(Task.status == TaskStatus.WAITING)).all()
    held = [*held, *tx.scalars(ready.where(Task.status.not_in(OPEN)))]
    carded = {card.subject for card in asked}
    return Needs(
        pulls=[cards.pull_of(tx, card) for card in asked if card.is_merge],
        cards=[card for card in asked if not card.is_merge],
        plans=[listing.describe(tx, row) for row in held if row.subject not in carded],
        merging=[cards.pull_of(tx, card) for card in approved],
        hold=holds.lasting(tx, settings) if approved else None,
    )
