"""Feedback, and the coding tasks that come of it or of issues."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from gugabobo.db import Json, Tx
from gugabobo.tasks import feedback
from gugabobo.tasks.fix import listing, steering
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import Feedback, FeedbackStatus
from gugabobo.web.api import shapes
from gugabobo.web.api.shapes import Accepted, Body, Id, extended, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["improvements"])
_LIGHT = shape(Improvement, "brief", "patch", "report", "verdict")
Described = extended(
    "Improvement", _LIGHT, state=str, pull_number=int | None, repo=str, title=str, summary=str
)
Detailed = extended("ImprovementDetail", Described, why=str, patch=str, verdict=Json | None)


class Wish(Body):
    content: str


class Marking(Body):
    status: FeedbackStatus


class Plan(Body):
    feedback_id: int
    scope: Annotated[str, Field(max_length=200)] = ""
    risk: Annotated[str, Field(description="`low`, `medium` or `high`.")] = "low"


@router.get("/feedbacks", response_model=many(shape(Feedback)))
async def list_feedback(
    visit: Visit, paging: Paging, status: FeedbackStatus | None = None
) -> list[Feedback]:
    return await visit.db.read(paging.newest, Feedback, status=status)


@router.post("/feedbacks", response_model=shape(Feedback))
async def add_feedback(visit: Visit, body: Wish) -> Feedback:
    return await visit.db.write(feedback.add, visit.actor, visit.services.redact(body.content))


@router.patch("/feedbacks/{id}", response_model=shape(Feedback))
async def mark_feedback(visit: Visit, id: Id, body: Marking) -> Feedback:
    return await visit.db.write(feedback.mark, visit.actor, id, body.status)


@router.get("/improvements", response_model=many(Described))
async def list_improvements(visit: Visit, paging: Paging) -> list[Json]:
    return await visit.db.read(
        lambda tx: [listing.describe(tx, row) for row in paging.newest(tx, Improvement)]
    )


@router.post("/improvements", response_model=Described)
async def create_improvement(visit: Visit, body: Plan) -> Json:
    plan = (body.feedback_id, body.scope, body.risk)
    made = await visit.db.write(steering.from_feedback, visit.services, visit.actor, *plan)
    return await visit.db.read(listing.describe, made)


@router.get("/improvements/{id}", response_model=Detailed)
async def get_improvement(visit: Visit, id: Id) -> Json:
    """With its latest diff."""
    row = await visit.db.read(Tx.require, Improvement, id)
    more = {"patch": visit.services.redact(row.patch or ""), "verdict": row.verdict}
    why = {"why": row.brief.get("why", "")}
    return await visit.db.read(listing.describe, row) | more | why


async def _answer(visit: Visit, id: int, *, approve: bool) -> Json:
    row = await visit.db.write(steering.answer, visit.settings, visit.actor, id, approve=approve)
    return await visit.db.read(listing.describe, row)


@router.post("/improvements/{id}/approve", response_model=Described)
async def approve_improvement(visit: Visit, id: Id, body: shapes.Approve) -> Json:
    return await _answer(visit, id, approve=True)


@router.post("/improvements/{id}/reject", response_model=Described)
async def reject_improvement(visit: Visit, id: Id, body: shapes.Reject) -> Json:
    return await _answer(visit, id, approve=False)


async def _run(visit: Visit, id: int, *, ship: bool) -> Accepted:
    job_id = await visit.db.write(steering.run, visit.settings, visit.actor, id, ship=ship)
    return Accepted(job_id=job_id)


@router.post("/improvements/{id}/run", status_code=202)
async def run_improvement(visit: Visit, id: Id, body: shapes.Run) -> Accepted:
    """Make the diff. Nothing is pushed."""
    return await _run(visit, id, ship=False)


@router.post("/improvements/{id}/ship", status_code=202)
async def ship_improvement(visit: Visit, id: Id, body: shapes.Ship) -> Accepted:
    """Check the change, push it and open a pull request. After `run`, it is that very diff."""
    return await _run(visit, id, ship=True)


@router.post("/improvements/{id}/pull-request", status_code=202)
async def propose_improvement(visit: Visit, id: Id, body: shapes.Open) -> Accepted:
    """Open a pull request that states the intent and changes no code."""
    job_id = await visit.db.write(steering.propose, visit.settings, visit.actor, id)
    return Accepted(job_id=job_id)
