"""What needs the owner, and whether all is working."""

from datetime import timedelta

from fastapi import APIRouter, Response
from sqlalchemy import select

from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.ops import banner, status, switching
from gugabobo.ops.deployment import records as deployments
from gugabobo.reports import panel
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.web.dashboard.rendering import ROOT, page
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)


def _glance(tx: Tx, services: Services) -> Json:
    failed = select(JobRow).where(JobRow.status == Status.FAILED)
    latest = tx.scalars(failed.order_by(JobRow.id.desc()).limit(3))
    day_ago = tx.now - timedelta(days=1)
    return {
        "state": status.status(tx, services.settings),
        "parts": switching.parts(tx, services),
        "deployment": deployments.state(tx),
        "failures": [job for job in latest if job.finished_at and job.finished_at > day_ago],
        "tasks": records.recent(tx, 6),
    }


@router.get("")
async def home(visit: Visit) -> Response:
    steps = await visit.db.read(lambda tx: list(banner.next_steps(tx, visit.services, visit.text)))
    return await page(visit, "home", steps=steps, **await visit.db.read(_glance, visit.services))


@router.get("/insights")
async def insights(visit: Visit) -> Response:
    return await page(visit, "insights", panel=panel.panel(visit.text, "/reports/figures"))
