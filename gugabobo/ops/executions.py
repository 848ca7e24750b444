"""Run control for owners: the jobs, with who cancelled or retried which."""

from datetime import timedelta

from sqlalchemy import ColumnElement, func, select, union_all

from gugabobo.chat.drafts.performing import DELIVERED
from gugabobo.chat.reminders import store as reminders
from gugabobo.config.policy import Grant
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import control
from gugabobo.jobs.tables import HAS_SUBJECT, UNFINISHED, JobRow, Status
from gugabobo.locales import Catalog
from gugabobo.messaging.outbox import CHAT_MOVED
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import outcomes
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement, IssueRun, PlanStatus, RunnerStatus
from gugabobo.tasks.projects.kinds import CLAIM, ENDED
from gugabobo.tasks.projects.tables import Assignment
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import OPEN, Task

# Not the arguments or the result: a chat turn's are somebody's words.
SHOWN = ("id", "kind", "queue", "subject", "attempts", "worker", "created_at", "finished_at")
OVERDUE = timedelta(minutes=10)
_WORK: dict[str, type[Improvement | CodeReviewRun | IssueRun]] = {
    "improvement": Improvement,
    "review": CodeReviewRun,
    "issue": IssueRun,
}
_RECORDING = {
    kind.name
    for kind in (DELIVERED, CHAT_MOVED, ENDED, outcomes.ENDED, outcomes.COUNT, outcomes.OWN_MERGE)
}


def _only_records(row: JobRow) -> bool:
    """It writes down an ending or a decision. Without it, that work would look live for ever."""
    return row.kind in _RECORDING or row.kind.endswith(".decided") or "failure" in row.args


def _ended_task(tx: Tx, row: JobRow) -> int | None:
    """A job that ended its task is one whose failure has a handler."""
    if not row.on_failure or row.status not in (Status.FAILED, Status.CANCELLED):
        return None
    return row.args["task_id"] if row.kind == CLAIM.name else task_of(tx, row.subject)


def _latest_like(tx: Tx, row: JobRow) -> int | None:
    same = JobRow.subject == row.subject if row.subject else JobRow.lane == row.lane
    return tx.scalar(select(func.max(JobRow.id)).where(same, JobRow.kind == row.kind))


def _retried_task(tx: Tx, row: JobRow) -> int | None:
    """Until a retried task has its claim, the latest job about it is still the one that ended."""
    if not (task_id := _ended_task(tx, row)) or _latest_like(tx, row) != row.id:
        return None
    is_in_line = tx.get(Assignment, task_id) and tx.get_one(Task, task_id).status in OPEN
    return task_id if is_in_line or records.reclaiming(tx, task_id) else None


def _why_not_retry(tx: Tx, row: JobRow) -> Refusal | None:
    if not control.has_stopped(tx, row):
        return Refusal("jobs.not_retryable", id=row.id, status=row.status)
    if row.kind == reminders.FIRE.name and reminders.waiting_as(tx, row) is None:
        return Refusal("jobs.reminder_gone", id=row.id)
    if _ended_task(tx, row) and (latest := _latest_like(tx, row)) != row.id:
        return Refusal("tasks.run_again_since", id=row.id, latest=latest)
    improvement = _improvement_of(tx, row)
    if improvement and improvement.approval_status != PlanStatus.APPROVED:
        return Refusal("fixes.not_approved", id=improvement.id)
    return None


def actions(tx: Tx, row: JobRow) -> list[str]:
    """Which of `cancel` and `retry` it would accept now."""
    accepted = {
        "cancel": (row.status in UNFINISHED and not _only_records(row)) or _retried_task(tx, row),
        "retry": _why_not_retry(tx, row) is None,
    }
    return [name for name, is_accepted in accepted.items() if is_accepted]


def title(tx: Tx, row: JobRow) -> str:
    """What it works on, so that an owner can tell what they would cancel."""
    if reminder := reminders.waiting_as(tx, row):
        return f"{reminder.user_name} · {reminder.text}"
    task_id = task_of(tx, row.subject)
    return tx.get_one(Task, task_id).title if task_id else ""


def describe(tx: Tx, row: JobRow) -> Json:
    state = {"status": control.state(tx, row), "error": row.error}
    more = {"run_at": row.run_at, "title": title(tx, row), "actions": actions(tx, row)}
    return {name: getattr(row, name) for name in SHOWN} | state | more


def notable(tx: Tx) -> ColumnElement[bool]:
    """Work, and whatever has failed or is stuck. A union, so that each part uses its index."""
    ids = select(JobRow.id).correlate(None)
    late = JobRow.error.is_not(None) | (JobRow.run_at < tx.now - OVERDUE)
    return JobRow.id.in_(
        union_all(
            ids.where(HAS_SUBJECT),
            ids.where(JobRow.status == Status.FAILED),
            ids.where(JobRow.status == Status.QUEUED, late),
            ids.where(JobRow.status == Status.RUNNING, JobRow.lease_until < tx.now),
        )
    )


def recent(tx: Tx, limit: int, status: Status | None = None, *, routine: bool) -> list[Json]:
    """Asking for a status gives every job that has it, routine or not."""
    newest = select(JobRow).order_by(JobRow.id.desc()).limit(limit)
    if status:
        newest = newest.where(JobRow.status == status)
    elif not routine:
        newest = newest.where(notable(tx))
    return [describe(tx, row) for row in tx.scalars(newest)]


def task_of(tx: Tx, subject: str | None) -> int | None:
    """The task that a job with this subject works on."""
    kind, _, number = (subject or "").partition(":")
    table = _WORK.get(kind)
    return tx.scalar(select(table.task_id).where(table.id == int(number))) if table else None


def cancel(tx: Tx, services: Services, actor: Actor, kind: str, number: int) -> JobRow:
    actor.require(Role.OWNER)
    row = control.find(tx, kind, number)
    if row.status in UNFINISHED and _only_records(row):
        raise Refusal("jobs.only_records", id=row.id)
    if task_id := _retried_task(tx, row):
        _call_off_retry(tx, services, task_id)
    else:
        control.cancel(tx, row)
    if reminder := reminders.waiting_as(tx, row):
        tx.delete(reminder)
    audit(tx, actor, "execution.cancel", f"job:{row.id}", kind=row.kind, subject=row.subject)
    return row


def _call_off_retry(tx: Tx, services: Services, task_id: int) -> None:
    from gugabobo.tasks.projects.running import ending

    if asking := records.reclaiming(tx, task_id):
        control.cancel(tx, asking)
    else:
        ending.cancel(tx, services, task_id, services.text("projects.stop_by_owner"))


def retry(tx: Tx, actor: Actor, kind: str, number: int) -> JobRow:
    """Gives the job that is queued: the same one, or one that first takes its task's claim."""
    actor.require(Role.OWNER)
    row = control.find(tx, kind, number)
    if refusal := _why_not_retry(tx, row):
        raise refusal
    audit(tx, actor, "execution.retry", f"job:{row.id}", kind=row.kind, subject=row.subject)
    if (task_id := _ended_task(tx, row)) and (job_id := records.reclaim(tx, task_id)):
        return tx.require(JobRow, job_id)
    control.retry(tx, row)
    if improvement := _improvement_of(tx, row):
        improvement.runner_status = RunnerStatus.QUEUED
    return row


def _improvement_of(tx: Tx, row: JobRow) -> Improvement | None:
    """The one that this job runs, or will run once it has the claim."""
    if row.kind == improvements.RUN.name:
        return tx.require(Improvement, row.args["improvement_id"])
    is_claim = row.kind in (CLAIM.name, records.RECLAIM.name)
    return improvements.of_task(tx, row.args["task_id"]) if is_claim else None


def retried(tx: Tx, text: Catalog, row: JobRow) -> str:
    """The reply to a retry. It warns of work that goes on to publish with no further step."""
    lines, improvement = [text("jobs.retried", id=row.id)], _improvement_of(tx, row)
    if improvement and improvement.ship:
        brief = improvements.brief_of(improvement)
        opens = Grant.OPEN_PR in brief.grant and not brief.on_pull
        if brief.grant & {Grant.PUSH, Grant.OPEN_PR}:
            lines.append(text("fixes.will_open" if opens else "fixes.will_push", id=improvement.id))
    return "\n".join(lines)
