"""Tasks of every kind, feedback, projects and run control."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from gugabobo import executions as jobs
from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import Status
from gugabobo.sandbox.checks.verdicts import Verdict
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks.fix import improvements as fixes
from gugabobo.tasks.fix import steering
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.projects.ticks import explain
from gugabobo.tasks.tables import FeedbackStatus, TaskStatus
from gugabobo.web.api import executions, improvements, work
from gugabobo.web.api.shapes import Id
from gugabobo.web.dashboard.rendering import ROOT, page
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)
MOST_CALLS = 50


async def _trail(visit: Visit, task_id: int) -> Json:
    latest = select(ModelCall).filter_by(task_id=task_id).order_by(ModelCall.id.desc())
    return {
        "task": await work.get_task(visit, task_id),
        "log": (await work.get_log(visit, task_id)).text,
        "calls": await visit.db.read(lambda tx: tx.scalars(latest.limit(MOST_CALLS)).all()),
    }


@router.get("/tasks")
async def tasks(visit: Visit, paging: Paging, status: TaskStatus | None = None) -> Response:
    rows = await work.list_tasks(visit, paging, status)
    return await page(visit, "tasks", rows=rows, paging=paging)


@router.get("/tasks/{id}")
async def task(visit: Visit, id: Id) -> Response:
    improvement = await visit.db.read(fixes.of_task, id)
    return await page(visit, "task", improvement=improvement, **await _trail(visit, id))


@router.get("/reviews")
async def reviews(visit: Visit, paging: Paging) -> Response:
    return await page(visit, "reviews", rows=await work.list_reviews(visit, paging), paging=paging)


@router.get("/reviews/{id}")
async def review(visit: Visit, id: Id) -> Response:
    return await page(visit, "review", run=await work.get_review(visit, id))


@router.get("/issues")
async def issues(visit: Visit, paging: Paging) -> Response:
    return await page(visit, "issues", rows=await work.list_issues(visit, paging), paging=paging)


@router.get("/improvements")
async def improvement_list(visit: Visit, paging: Paging) -> Response:
    rows = await improvements.list_improvements(visit, paging)
    return await page(visit, "improvements", rows=rows, paging=paging)


@router.get("/improvements/{id}")
async def improvement(visit: Visit, id: Id) -> Response:
    item = await improvements.get_improvement(visit, id)
    verdict = item["verdict"] and Verdict.model_validate(item["verdict"])
    row = await visit.db.read(Tx.require, Improvement, id)
    pull = await visit.db.read(fixes.pull_of, row)
    done = await visit.db.read(steering.why_done, row)
    return await page(visit, "improvement", item=item, verdict=verdict, pull=pull, done=bool(done))


@router.get("/feedback")
async def feedback(visit: Visit, paging: Paging, status: FeedbackStatus | None = None) -> Response:
    rows = await improvements.list_feedback(visit, paging, status)
    return await page(visit, "feedback", rows=rows, paging=paging)


@router.get("/projects")
async def projects(visit: Visit, paging: Paging) -> Response:
    found, rows = await work.list_projects(visit), await work.list_ticks(visit, paging)
    return await page(visit, "projects", projects=found, rows=rows, paging=paging, explain=explain)


@router.get("/executions")
async def execution_list(
    visit: Visit, paging: Paging, status: Status | None = None, routine: bool = False
) -> Response:
    rows = await executions.list_executions(visit, paging, status, not (status or routine))
    return await page(visit, "executions", rows=rows, paging=paging)


@router.get("/executions/{id}")
async def execution(visit: Visit, id: Id) -> Response:
    job = await executions.get_execution(visit, id)
    task_id = await visit.db.read(jobs.task_of, job["subject"])
    trail = await _trail(visit, task_id) if task_id else dict.fromkeys(("task", "log", "calls"))
    logged = (await executions.get_log(visit, id)).text
    return await page(visit, "execution", job=job, logged=logged, **trail)
