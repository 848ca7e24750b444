"""Tasks, reviews, issue evaluations and projects."""

import asyncio

from fastapi import APIRouter
from pydantic import BaseModel

from gugabobo.db import Json, Tx
from gugabobo.policy import current
from gugabobo.tasks import records, transcripts
from gugabobo.tasks.fix import issues
from gugabobo.tasks.fix.tables import IssueRun
from gugabobo.tasks.organisation import request_scan
from gugabobo.tasks.projects import assignments, control
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.review import runs
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import Task, TaskAction, TaskEvent, TaskStatus
from gugabobo.web.api.shapes import Accepted, Cancel, Done, Id, Run, Text, extended, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["work"])
LONGEST_LOG = 200_000
TaskDetail = extended(
    "TaskDetail", shape(Task), events=many(shape(TaskEvent)), actions=many(shape(TaskAction))
)
ReviewDetail = extended("CodeReviewDetail", shape(CodeReviewRun), findings=list[Json])


class Project(BaseModel):
    id: str
    repo: str
    enabled: bool
    task_id: int | None
    """The task that holds its lock."""


@router.get("/tasks", response_model=many(shape(Task)))
async def list_tasks(
    visit: Visit, paging: Paging, status: TaskStatus | None = None, project: str = ""
) -> list[Task]:
    return await visit.db.read(paging.newest, Task, status=status, project=project)


@router.get("/tasks/{id}", response_model=TaskDetail)
async def get_task(visit: Visit, id: Id) -> Json:
    return await visit.db.read(records.detail, id)


@router.get("/tasks/{id}/log")
async def get_log(visit: Visit, id: Id) -> Text:
    """The end of what its latest attempt printed, if that ran on this machine."""
    task = await visit.db.read(Tx.require, Task, id)
    log = await asyncio.to_thread(lambda: transcripts.log(visit.services, task.id))
    return Text(text=visit.services.redact(log[-LONGEST_LOG:]))


@router.get("/code-reviews", response_model=many(shape(CodeReviewRun)))
async def list_reviews(visit: Visit, paging: Paging) -> list[CodeReviewRun]:
    return await visit.db.read(paging.newest, CodeReviewRun)


@router.post("/code-reviews/scan", status_code=202)
async def scan_pulls(visit: Visit) -> Accepted:
    return Accepted(
        job_id=await visit.db.write(request_scan, visit.settings, visit.actor, runs.SCAN)
    )


@router.get("/code-reviews/{id}", response_model=ReviewDetail)
async def get_review(visit: Visit, id: Id) -> Json:
    return await visit.db.read(runs.detail, id)


@router.get("/github-issues", response_model=many(extended("Issue", shape(IssueRun), state=str)))
async def list_issues(visit: Visit, paging: Paging) -> list[Json]:
    return await visit.db.read(
        lambda tx: [issues.describe(tx, run) for run in paging.newest(tx, IssueRun)]
    )


@router.post("/github-issues/scan", status_code=202)
async def scan_issues(visit: Visit) -> Accepted:
    return Accepted(
        job_id=await visit.db.write(request_scan, visit.settings, visit.actor, issues.SCAN)
    )


@router.get("/projects")
async def list_projects(visit: Visit) -> list[Project]:
    locks = {lock["project"]: lock["task_id"] for lock in await visit.db.read(assignments.locks)}
    return [
        Project(id=each.id, repo=each.repo, enabled=each.enabled, task_id=locks.get(each.id))
        for each in current(visit.services).projects.values()
    ]


@router.get("/project-ticks", response_model=many(shape(ProjectTick)))
async def list_ticks(visit: Visit, paging: Paging, project: str = "") -> list[ProjectTick]:
    """Why each look for work chose or skipped."""
    return await visit.db.read(paging.newest, ProjectTick, project=project.lower())


@router.post("/projects/{name}/run", status_code=202)
async def run_project(visit: Visit, name: str, body: Run) -> Accepted:
    policy = current(visit.services)
    return Accepted(job_id=await visit.db.write(control.request_tick, visit.actor, policy, name))


@router.post("/projects/{name}/release")
async def release_project(visit: Visit, name: str, body: Cancel) -> Done:
    """Cancel the task that holds it."""
    task_id = await visit.db.write(control.release, visit.services, visit.actor, name)
    return Done(detail=visit.text("projects.released", name=name, id=task_id))
