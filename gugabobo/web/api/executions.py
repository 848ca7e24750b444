"""Run control: jobs, and the parts that can be stopped."""

import asyncio
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from gugabobo import executions
from gugabobo.db import Json, Tx
from gugabobo.jobs.tables import JobRow, Status
from gugabobo.ops import logs, switching
from gugabobo.web.api.shapes import Cancel, Done, Id, Retry, Stop, Text
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["run control"])


class Execution(BaseModel):
    id: int
    kind: str
    queue: str
    subject: str | None
    status: str
    attempts: int
    worker: str | None
    created_at: datetime
    finished_at: datetime | None
    error: str | None
    run_at: datetime
    title: str
    actions: list[str]


class Retried(Execution):
    detail: str


class ExecutionDetail(Execution):
    result: Json | None


@router.get("/executions", response_model=list[Execution])
async def list_executions(
    visit: Visit,
    paging: Paging,
    status: Status | None = None,
    work_only: Annotated[bool, Query(description="Work, and what failed or is stuck.")] = False,
) -> list[Json]:
    def page(tx: Tx) -> list[Json]:
        only = [executions.notable(tx)] if work_only else []
        rows = paging.newest(tx, JobRow, *only, status=status)
        return [executions.describe(tx, row) for row in rows]

    return await visit.db.read(page)


@router.get("/executions/{id}", response_model=ExecutionDetail)
async def get_execution(visit: Visit, id: Id) -> Json:
    row = await visit.db.read(Tx.require, JobRow, id)
    return await visit.db.read(executions.describe, row) | {"result": row.result}


@router.get("/executions/{id}/log")
async def get_log(visit: Visit, id: Id) -> Text:
    """What servers on this machine have lately logged while they ran it."""
    row = await visit.db.read(Tx.require, JobRow, id)
    return Text(text=await asyncio.to_thread(logs.of_job, visit.settings, row.id))


@router.post("/executions/{kind}/{id}/cancel", response_model=Execution)
async def cancel(visit: Visit, kind: str, id: Id, body: Cancel) -> Json:
    """`kind` is `job`, or what a job is about: `improvement`, `review`, `issue` or `reminder`."""
    row = await visit.db.write(executions.cancel, visit.services, visit.actor, kind, id)
    return await visit.db.read(executions.describe, row)


@router.post("/executions/{kind}/{id}/retry", response_model=Retried)
async def retry(visit: Visit, kind: str, id: Id, body: Retry) -> Json:
    """For a failed, cancelled or stale one."""
    row = await visit.db.write(executions.retry, visit.actor, kind, id)
    detail = await visit.db.read(executions.retried, visit.text, row)
    return await visit.db.read(executions.describe, row) | {"detail": detail}


@router.get("/runtime")
async def list_parts(visit: Visit) -> list[switching.Part]:
    """Each channel, the scheduler and maintenance."""
    return await visit.db.read(switching.parts, visit.services)


@router.post("/runtime/{name}/start")
async def start(visit: Visit, name: str) -> Done:
    reply = await visit.db.write(switching.turn, visit.services, visit.actor, name, on=True)
    return Done(detail=reply)


@router.post("/runtime/{name}/stop")
async def stop(visit: Visit, name: str, body: Stop) -> Done:
    """A stopped channel keeps what it receives and what it has to send, until it starts."""
    reply = await visit.db.write(switching.turn, visit.services, visit.actor, name, on=False)
    return Done(detail=reply)
