"""Status, settings, diagnostics, deployments, reports and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from gugabobo.db import Json
from gugabobo.ops import doctor, settings_file, status
from gugabobo.ops.deployment import records
from gugabobo.ops.deployment.tables import Deployment
from gugabobo.people.tables import AuditEntry
from gugabobo.reports import metrics
from gugabobo.reports.figures import Figures, Filter, figures
from gugabobo.web.api.shapes import Deployed, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["operations"])


class Status(BaseModel, extra="allow"):
    database: str
    workers: int
    unfinished_jobs: int
    waiting_for_owner: int
    paused: bool
    spent_today_usd: float
    daily_budget_usd: float
    channels: list[str]


@router.get("/status", response_model=Status)
async def get_status(visit: Visit) -> Json:
    channels = {"channels": list(visit.services.channels)}
    return await visit.db.read(status.status, visit.settings) | channels


@router.get("/settings")
async def list_settings(visit: Visit) -> list[settings_file.Entry]:
    """A secret shows only whether it is set."""
    return settings_file.shown(visit.services)


@router.patch("/settings")
async def change_settings(
    visit: Visit, changes: dict[str, str | int | float | bool | None]
) -> list[settings_file.Entry]:
    """All or nothing, by name, and gives what changed. An empty value means the default."""
    return await visit.db.write(settings_file.change, visit.services, visit.actor, changes)


@router.post("/diagnostics")
async def diagnose(visit: Visit) -> list[doctor.Check]:
    """What `gugabobo doctor` does: it calls each service, and changes nothing."""
    return await doctor.examine(visit.services)


@router.get("/deployments", response_model=many(shape(Deployment)))
async def list_deployments(visit: Visit, paging: Paging) -> list[Deployment]:
    return await visit.db.read(paging.newest, Deployment)


@router.post("/deployments/record-current", response_model=shape(Deployment))
async def record_current(visit: Visit, body: Deployed) -> Deployment:
    """Record the revision that is running here as deployed."""
    return await records.record_current(visit.services, visit.actor)


@router.get("/reports/figures")
async def get_figures(visit: Visit, chosen: Annotated[Filter, Query()]) -> Figures:
    return await visit.db.read(figures, visit.settings, chosen)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(visit: Visit) -> Response:
    """For Prometheus."""
    exposition = await visit.db.read(metrics.exposition, visit.settings)
    return Response(exposition, media_type=metrics.CONTENT_TYPE)


@router.get("/audit-logs", response_model=many(shape(AuditEntry)))
async def list_audit(visit: Visit, paging: Paging) -> list[AuditEntry]:
    return await visit.db.read(paging.newest, AuditEntry)
