"""Settings, the persona, what is running, diagnostics and the audit log."""

from fastapi import APIRouter, Response

from gugabobo.chat import guidance
from gugabobo.config.descriptions import descriptions
from gugabobo.ops import status
from gugabobo.web.api import executions, operations
from gugabobo.web.dashboard.rendering import ROOT, page, render
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)


@router.get("/settings")
async def settings(visit: Visit) -> Response:
    entries = await operations.list_settings(visit)
    meanings = descriptions(visit.text.language)
    return await page(visit, "settings", entries=entries, descriptions=meanings)


@router.get("/persona")
async def persona(visit: Visit) -> Response:
    files = {name: guidance.whole(visit.settings, name) for name in guidance.FILES}
    return await page(visit, "persona", files=files)


@router.get("/runtime")
async def runtime(visit: Visit, paging: Paging) -> Response:
    return await page(
        visit,
        "runtime",
        parts=await executions.list_parts(visit),
        workers=await visit.db.read(status.live_workers, visit.settings),
        rows=await operations.list_deployments(visit, paging),
        paging=paging,
    )


@router.get("/diagnostics")
async def diagnostics(visit: Visit) -> Response:
    return await page(visit, "diagnostics")


@router.post("/diagnostics")
async def diagnose(visit: Visit) -> Response:
    return render(visit.request, "findings", checks=await operations.diagnose(visit))


@router.get("/audit")
async def audit(visit: Visit, paging: Paging) -> Response:
    rows = await operations.list_audit(visit, paging)
    return await page(visit, "audit", rows=rows, paging=paging)
