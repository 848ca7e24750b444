"""What needs the owner, and whether all is working."""

from datetime import timedelta

from fastapi import APIRouter, Response
from sqlalchemy import select

from gugabobo import approvals
from gugabobo.approvals import ApprovalStatus
from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.ops import banner, status, switching
from gugabobo.ops.deployment import records as deployments
from gugabobo.releases import cards
from gugabobo.reports import panel
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import Task, TaskStatus
from gugabobo.web.dashboard.rendering import ROOT, page
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)
MOST_LISTED = 50


def waiting(tx: Tx) -> Json:
    """The open cards, the plans and diffs that have no card, and the merges that wait for CI."""
    asked = approvals.open_cards(tx)
    approved = approvals.open_cards(tx, cards.KIND, ApprovalStatus.APPROVED)
    held = select(Improvement).join(Task).where(Task.status == TaskStatus.WAITING)
    carded = {card.subject for card in asked}
    plans = [row for row in tx.scalars(held.limit(MOST_LISTED)) if row.subject not in carded]
    return {
        "pulls": [cards.pull_of(tx, card) for card in asked if card.kind == cards.KIND],
        "cards": [card for card in asked if card.kind != cards.KIND],
        "plans": [improvements.describe(tx, row) for row in plans],
        "merging": [cards.pull_of(tx, card) for card in approved],
    }


def _glance(tx: Tx, services: Services) -> Json:
    failed = select(JobRow).where(JobRow.status == Status.FAILED)
    latest = tx.scalars(failed.order_by(JobRow.id.desc()).limit(3))
    day_ago = tx.now - timedelta(days=1)
    return {
        "needs": waiting(tx),
        "state": status.status(tx, services.settings),
        "parts": switching.parts(tx, services),
        "deployment": deployments.state(tx),
        "failures": [job for job in latest if job.finished_at and job.finished_at > day_ago],
        "tasks": records.recent(tx, 6),
    }


@router.get("")
async def home(visit: Visit) -> Response:
    steps = list(banner.next_steps(visit.services, visit.text))
    return await page(visit, "home", steps=steps, **await visit.db.read(_glance, visit.services))


@router.get("/insights")
async def insights(visit: Visit) -> Response:
    return await page(visit, "insights", panel=panel.panel(visit.text, "/reports/figures"))
