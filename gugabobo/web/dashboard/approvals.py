"""Cards and pull requests."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import select

from gugabobo.approvals import DRAFT, Approval, ApprovalStatus
from gugabobo.db import Json, Tx
from gugabobo.releases import cards, diffs
from gugabobo.releases.tables import PullRequest, PullStatus, Reflection
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.review import runs
from gugabobo.web.api import pulls as api
from gugabobo.web.api.shapes import Id
from gugabobo.web.dashboard.rendering import ROOT, page, render
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)


@router.get("/approvals")
async def approvals(visit: Visit, paging: Paging) -> Response:
    decided = Approval.status != ApprovalStatus.PENDING, Approval.kind != DRAFT
    rows = await visit.db.read(paging.newest, Approval, *decided)
    return await page(visit, "approvals", rows=rows, paging=paging)


def _card(tx: Tx, id: int) -> Json:
    card = tx.require(Approval, id)
    material, patch = card.payload.get("material", {}), ""
    # An improvement may have moved on since, so only a live card is shown beside it.
    if card.status == ApprovalStatus.PENDING and "improvement_id" in card.payload:
        improvement = tx.require(Improvement, card.payload["improvement_id"])
        if card.kind == improvements.PUSH_CARD:
            patch = improvement.patch or ""
        else:
            material = {m.source: m.text for m in improvements.brief_of(improvement).material}
    return {"card": card, "material": material, "patch": patch}


@router.get("/approvals/{id}")
async def approval(visit: Visit, id: Id) -> Response:
    found = await visit.db.read(_card, id)
    if found["card"].is_draft:
        return RedirectResponse(f"{ROOT}/drafts")
    return await page(visit, "approval", redact=visit.services.redact, **found)


@router.get("/pulls")
async def pull_list(visit: Visit, paging: Paging, status: PullStatus | None = None) -> Response:
    rows = await api.list_pulls(visit, paging, status)
    return await page(visit, "pulls", rows=rows, paging=paging)


def _pull(tx: Tx, id: int) -> Json:
    pull = tx.require(PullRequest, id)
    lessons = select(Reflection).filter_by(pull_request_id=pull.id).order_by(Reflection.id)
    return {
        "pull": pull,
        "card": cards.live(tx, pull),
        "history": cards.history(tx, pull),
        "review": runs.of_commit(tx, pull.repo_id, pull.number, pull.head_sha),
        "reflections": tx.scalars(lessons).all(),
    }


@router.get("/pulls/{id}")
async def pull(visit: Visit, id: Id) -> Response:
    return await page(visit, "pull", **await visit.db.read(_pull, id))


@router.get("/pulls/{id}/diff")
async def diff(visit: Visit, id: Id, sha: str, base: str) -> Response:
    """Of the commit on the page that asks, and no other."""
    row = await api.get_pull(visit, id)
    if (row.head_sha, row.base_branch) != (sha, base):
        raise cards.not_that_commit(row, row.shown)
    return render(visit.request, "pull_diff", patch=await diffs.read(visit.services, row))


@router.get("/pulls/{id}/checks")
async def checks(visit: Visit, id: Id) -> Response:
    return render(visit.request, "pull_checks", checks=await api.get_checks(visit, id))
