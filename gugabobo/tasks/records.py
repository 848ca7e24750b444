"""The record that every task leaves: when it ran, what it did, how it ended and what it cost."""

from sqlalchemy import func, select

from gugabobo.db import Json, Tx
from gugabobo.jobs import JobKind, enqueue
from gugabobo.jobs.queue import ensure
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.spend.tables import ModelCall
from gugabobo.tasks.tables import OPEN, Task, TaskAction, TaskEvent, TaskKind, TaskStatus

RECLAIM = JobKind("task.reclaim", "github")


def create(
    tx: Tx,
    kind: TaskKind,
    repo: str,
    number: int | None,
    title: str,
    *,
    source: str,
    project: str = "",
    agent: str = "",
    on_finish: JobKind | None = None,
) -> Task:
    return tx.insert(
        Task(
            kind=kind,
            repo=repo,
            number=number,
            title=title,
            source=source,
            project=project or repo,
            agent=agent,
            on_finish=on_finish.name if on_finish else None,
            created_at=tx.now,
        )
    )


def requeue(tx: Tx, task_id: int) -> None:
    task = tx.require(Task, task_id)
    if task.status in (TaskStatus.FAILED, TaskStatus.CANCELLED):
        task.summary = ""  # It was the cause of that ending.
    task.status, task.outcome, task.finished_at = TaskStatus.QUEUED, "", None


def start(tx: Tx, task_id: int) -> Task:
    task = tx.require(Task, task_id)
    task.status, task.outcome, task.finished_at = TaskStatus.RUNNING, "", None
    task.started_at = task.started_at or tx.now
    return task


def note(tx: Tx, task_id: int, name: str, /, **detail: object) -> TaskEvent:
    return tx.insert(TaskEvent(task_id=task_id, name=name, detail=detail, created_at=tx.now))


def acted(
    tx: Tx,
    task_id: int,
    action: str,
    *,
    number: int | None = None,
    ref: str = "",
    url: str = "",
    refusal: str | None = None,
) -> None:
    """Recording the same action again, as a retry does, adds nothing."""
    fields = {"task_id": task_id, "action": action, "number": number, "ref": ref}
    if not tx.scalar(select(TaskAction.id).filter_by(**fields, refusal=refusal)):
        tx.add(TaskAction(**fields, url=url, refusal=refusal, created_at=tx.now))


def total(tx: Tx, task: Task) -> None:
    """Bring the task's tokens and cost up to date."""
    sums = select(
        func.sum(ModelCall.input_tokens),
        func.sum(ModelCall.output_tokens),
        func.sum(ModelCall.cost_usd),
    )
    tokens_in, tokens_out, cost = tx.execute(sums.filter_by(task_id=task.id)).one()
    task.input_tokens, task.output_tokens = int(tokens_in or 0), int(tokens_out or 0)
    task.cost_usd = cost or 0


def finish(
    tx: Tx,
    task_id: int,
    status: TaskStatus,
    *,
    outcome: str = "",
    summary: str = "",
    model: str = "",
) -> Task:
    task = tx.require(Task, task_id)
    task.status, task.outcome, task.finished_at = status, outcome or status.value, tx.now
    task.summary, task.model = summary or task.summary, model or task.model
    total(tx, task)
    note(tx, task.id, "finished", outcome=task.outcome)
    if task.on_finish:
        enqueue(tx, JobKind(task.on_finish, "github"), {"task_id": task.id})
    return task


def give_up(tx: Tx, task_id: int, failure: Json) -> Task:
    """For a job's `on_failure` handler."""
    status = TaskStatus.CANCELLED if failure["cancelled"] else TaskStatus.FAILED
    return finish(tx, task_id, status, summary=failure["error"] or "")


def reclaim(tx: Tx, task_id: int) -> int | None:
    """Ask this before running a task again. Gives the id of a job that will do so, or None.

    A task with `on_finish` works under a claim on GitHub, which it gives up when it ends.
    """
    task = tx.require(Task, task_id)
    if not task.on_finish or (task.status in OPEN and task.started_at):
        return None
    return ensure(tx, RECLAIM, {"task_id": task_id}, lane=_reclaim_lane(task_id))


def reclaiming(tx: Tx, task_id: int) -> JobRow | None:
    """The job that `reclaim` queued, until it has ended."""
    jobs = select(JobRow).filter_by(lane=_reclaim_lane(task_id))
    return tx.scalar(jobs.where(JobRow.status.in_(UNFINISHED)))


def _reclaim_lane(task_id: int) -> str:
    return f"reclaim:{task_id}"


def recent(
    tx: Tx,
    limit: int,
    *,
    project: str | None = None,
    outcome: str | None = None,
    without: TaskKind | None = None,
) -> list[Task]:
    tasks = select(Task).order_by(Task.id.desc()).limit(limit)
    if without:
        tasks = tasks.where(Task.kind != without)
    if project:
        tasks = tasks.where(func.lower(Task.project) == project.lower())
    if outcome:
        same_status = Task.status.in_([status for status in TaskStatus if status == outcome])
        tasks = tasks.where((Task.outcome == outcome) | same_status)
    return list(tx.scalars(tasks))


def projects(tx: Tx) -> set[str]:
    """What tasks are filed under: a project or, for those with none, their repository."""
    return {name.lower() for name in tx.scalars(select(Task.project).distinct()) if name}


def detail(tx: Tx, task_id: int) -> Json:
    task = tx.require(Task, task_id)
    events = select(TaskEvent).filter_by(task_id=task.id).order_by(TaskEvent.id)
    actions = select(TaskAction).filter_by(task_id=task.id).order_by(TaskAction.id)
    return task.as_dict() | {
        "events": [event.as_dict() for event in tx.scalars(events)],
        "actions": [action.as_dict() for action in tx.scalars(actions)],
    }
