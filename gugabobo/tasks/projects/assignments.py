"""From a plan to a task, and when that task may start: project locks and profile limits."""

import secrets
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from gugabobo import approvals, maintenance
from gugabobo.approvals import HANDOVER, ApprovalStatus
from gugabobo.config.policy import Policy
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import enqueue
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.brief import unattended
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.projects import kinds, reviews
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.tables import HELD, Assignment, Stage
from gugabobo.tasks.projects.terms import terms
from gugabobo.tasks.tables import Task, TaskKind, TaskStatus, item_subject


def accept(tx: Tx, services: Services, policy: Policy, plan: Plan) -> int:
    """Gives the task's id. `dispatch` starts it."""
    allowed = terms(policy, services.settings, plan.repo, plan.choices)
    if plan.review:
        reviews.orders(policy, services.settings, plan)  # only for its refusal
    else:
        # Answering a card afterwards would run the item a second time.
        if card := approvals.live(tx, HANDOVER, plan.subject):
            approvals.settle(tx, card, ApprovalStatus.VOID, services.text("approvals.replaced"))
        if plan.number and allowed.grant & WRITES_CODE:
            improvements.drop_unapproved(tx, services.settings, plan.repo, plan.number)
    task = records.create(
        tx,
        TaskKind.REVIEW if plan.review else TaskKind.CODE,
        plan.repo,
        plan.number,
        plan.title,
        source=plan.source,
        project=plan.project,
        agent=allowed.agent_id,
        on_finish=kinds.ENDED,
    )
    tx.insert(
        Assignment(
            task_id=task.id,
            project=plan.project,
            subject=plan.subject,
            plan=plan.model_dump(mode="json"),
            token=_token(),
        )
    )
    records.note(tx, task.id, "picked", source=plan.source, by=plan.user, policy=policy.revision)
    return task.id


def reopen(tx: Tx, task_id: int, plan: Plan) -> None:
    """Puts an ended task back in line. Its old claim has ended, so it gets a new token."""
    assignment, task, _ = load(tx, task_id)
    again = {"retried": True, "asked_at": f"{tx.now}"}
    assignment.plan = unattended(plan.model_dump(mode="json")) | again
    assignment.stage, assignment.token = Stage.PENDING, _token()
    assignment.comment_id, assignment.shown = None, ""
    task.started_at = None
    records.requeue(tx, task_id)
    records.note(tx, task_id, "retried")


def _token() -> str:
    return secrets.token_hex(8)


def unsettled(tx: Tx) -> list[tuple[Assignment, Task]]:
    """Oldest first."""
    held = select(Assignment, Task).join(Task).where(HELD).order_by(Task.id)
    return [(assignment, task) for assignment, task in tx.execute(held)]


def open_task(tx: Tx, subject: str) -> int | None:
    """The unfinished task on a subject, whichever part of the bot started it."""
    assigned = select(Assignment.task_id).where(HELD, Assignment.subject == subject)
    repo, _, number = subject.partition("#")
    if (task_id := tx.scalar(assigned.limit(1))) or not number:
        return task_id
    return improvements.under_way(tx, repo, int(number))


def require_free(tx: Tx, plan: Plan) -> None:
    if task_id := open_task(tx, plan.subject):
        raise Refusal("projects.note_under_way", subject=plan.name, task=task_id)


def _is_working(assignment: Assignment, task: Task) -> bool:
    """A task that waits for a person holds neither its project nor its agent."""
    return assignment.stage != Stage.PENDING and task.status != TaskStatus.WAITING


def locks(tx: Tx) -> list[Json]:
    return [
        {
            "project": assignment.project,
            "task_id": task.id,
            "agent": task.agent,
            "since": task.started_at or task.created_at,
            "title": task.title,
        }
        for assignment, task in unsettled(tx)
        if assignment.project and _is_working(assignment, task)
    ]


def busy_with(tx: Tx, project: str) -> int | None:
    """The task that a project is running, or has yet to start."""
    for assignment, task in unsettled(tx):
        if assignment.project == project and task.status != TaskStatus.WAITING:
            return task.id
    return None


def _unassigned(tx: Tx) -> Sequence[Task]:
    """Coding that another part of the bot is doing, such as an automatic fix."""
    working = Task.status.in_((TaskStatus.QUEUED, TaskStatus.RUNNING))
    tasks = select(Task).outerjoin(Assignment).where(working, Task.kind == TaskKind.CODE)
    return tx.scalars(tasks.where(Assignment.task_id.is_(None))).all()


def dispatch(tx: Tx, services: Services, policy: Policy) -> None:
    """Starts, oldest first, each task whose project, agent and subject are free."""
    if maintenance.paused(tx, services.settings):
        return
    rows = unsettled(tx)
    projects = {a.project for a, task in rows if _is_working(a, task)}
    running = Counter(task.agent for a, task in rows if _is_working(a, task))
    started = [(a, task) for a, task in rows if a.stage != Stage.PENDING]
    subjects = {a.subject for a, _ in started}
    # An alert's task is also about the issue that it has opened.
    at_work = [*(task for _, task in started), *_unassigned(tx)]
    subjects |= {item_subject(task.repo, task.number) for task in at_work}
    for assignment, task in rows:
        if assignment.stage != Stage.PENDING or task.status != TaskStatus.QUEUED:
            continue
        profile = policy.agents.get(task.agent)
        if (
            (assignment.project and assignment.project in projects)
            or (profile and running[task.agent] >= profile.limits.max_concurrent_tasks)
            or assignment.subject in subjects
        ):
            continue
        assignment.stage = Stage.ACTIVE
        projects.add(assignment.project)
        subjects.add(assignment.subject)
        running[task.agent] += 1
        enqueue(tx, kinds.CLAIM, {"task_id": task.id}, lane=kinds.lane(task.id))


def load(tx: Tx, task_id: int) -> tuple[Assignment, Task, Plan]:
    assignment = tx.require(Assignment, task_id)
    return assignment, tx.require(Task, task_id), Plan.model_validate(assignment.plan)
