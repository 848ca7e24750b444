"""Run control for owners: the jobs, with who cancelled or retried which."""

from datetime import timedelta
from functools import cached_property

from sqlalchemy import ColumnElement, select, union_all

from gugabobo.app import WIRINGS
from gugabobo.chat.reminders import store as reminders
from gugabobo.config.policy import Grant
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import control
from gugabobo.jobs.tables import HAS_SUBJECT, UNFINISHED, JobRow, Status
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit
from gugabobo.releases.holds import OBJECTION
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.fix import improvements, steering
from gugabobo.tasks.fix.tables import Improvement, IssueRun
from gugabobo.tasks.projects.kinds import CLAIM
from gugabobo.tasks.projects.tables import Assignment
from gugabobo.tasks.review import runs
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.tables import OPEN, Task, TaskKind

# Not the arguments or the result: a chat turn's are somebody's words.
SHOWN = ("id", "kind", "queue", "subject", "attempts", "worker", "created_at", "finished_at")
OVERDUE = timedelta(minutes=10)
_WORK: dict[str, type[Improvement | CodeReviewRun | IssueRun]] = {
    "improvement": Improvement,
    "review": CodeReviewRun,
    "issue": IssueRun,
}
_NOT_CANCELLABLE = {kind.name for each in WIRINGS for kind in each.handlers if not kind.cancellable}


class _Execution:
    """A job, and the work that it stands for. Each part is looked up once, if at all."""

    def __init__(self, tx: Tx, row: JobRow) -> None:
        self.tx, self.row = tx, row
        self.reminder = reminders.waiting_as(tx, row)
        self.task_id = task_of(tx, row.subject)
        self.only_records = row.kind in _NOT_CANCELLABLE or "failure" in row.args

    @property
    def title(self) -> str:
        """So that an owner can tell what they would cancel."""
        if self.reminder:
            return f"{self.reminder.user_name} · {self.reminder.text}"
        return self.tx.get_one(Task, self.task_id).title if self.task_id else ""

    @property
    def ended_task(self) -> int | None:
        """A job that ended its task is one whose failure has a handler."""
        row = self.row
        if not row.on_failure or row.status not in (Status.FAILED, Status.CANCELLED):
            return None
        return row.args["task_id"] if row.kind == CLAIM.name else self.task_id

    @cached_property
    def latest_like(self) -> int:
        return control.latest_like(self.tx, self.row).id

    def waiting_task(self) -> int | None:
        """One that outlives its latest job: it waits for a card, for budget, or to be retried."""
        tx, row = self.tx, self.row
        is_parked = row.status == Status.DONE and row.on_failure
        if not (task_id := self.task_id if is_parked else self.ended_task):
            return None
        is_open = tx.get_one(Task, task_id).status in OPEN
        # After a failure it is open for a moment too, until the handler has written the ending.
        waits = is_open and (is_parked or tx.get(Assignment, task_id))
        if not (waits or records.reclaiming(tx, task_id)):
            return None
        return task_id if self.latest_like == row.id else None

    def why_not_retry(self) -> Refusal | None:
        row = self.row
        if not control.has_stopped(self.tx, row):
            return Refusal("jobs.not_retryable", id=row.id)
        if row.kind == reminders.FIRE.name and self.reminder is None:
            return Refusal("jobs.reminder_gone", id=row.id)
        if self.ended_task and self.latest_like != row.id:
            return Refusal("tasks.run_again_since", id=row.id, latest=self.latest_like)
        improvement = _improvement_of(self.tx, row)
        return steering.why_not_run(self.tx, improvement) if improvement else None

    def actions(self) -> list[str]:
        """Which of `cancel` and `retry` it would accept now."""
        is_live = self.row.status in UNFINISHED and not self.only_records
        accepted = {"cancel": is_live or self.waiting_task(), "retry": not self.why_not_retry()}
        return [name for name, is_accepted in accepted.items() if is_accepted]


def describe(tx: Tx, row: JobRow) -> Json:
    execution = _Execution(tx, row)
    state = {"status": control.state(tx, row), "error": row.error}
    more = {"run_at": row.run_at, "title": execution.title, "actions": execution.actions()}
    return {name: getattr(row, name) for name in SHOWN} | state | more


def notable(tx: Tx) -> ColumnElement[bool]:
    """Work, and whatever has failed or is stuck. A union, so that each part uses its index."""
    ids = select(JobRow.id).correlate(None)
    late = JobRow.error.is_not(None) | (JobRow.run_at < tx.now - OVERDUE)
    answered = (JobRow.subject == OBJECTION) & (JobRow.status == Status.DONE)
    return JobRow.id.in_(
        union_all(
            ids.where(HAS_SUBJECT, ~answered),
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
    execution = _Execution(tx, row)
    if row.status in UNFINISHED and execution.only_records:
        raise Refusal("jobs.only_records", id=row.id)
    if task_id := execution.waiting_task():
        _stop_waiting(tx, services, task_id)
    else:
        control.cancel(tx, row)
    if execution.reminder:
        tx.delete(execution.reminder)
    audit(tx, actor, "execution.cancel", f"job:{row.id}", kind=row.kind, subject=row.subject)
    return row


def _stop_waiting(tx: Tx, services: Services, task_id: int) -> None:
    from gugabobo.tasks.projects.running import ending

    if asking := records.reclaiming(tx, task_id):
        control.cancel(tx, asking)
    elif tx.get(Assignment, task_id):
        ending.cancel(tx, services, task_id, services.text("projects.stop_by_owner"))
    elif tx.get_one(Task, task_id).kind == TaskKind.REVIEW:
        runs.cancel(tx, task_id)
    else:
        improvements.cancel(tx, services.settings, task_id)


def retry(tx: Tx, actor: Actor, kind: str, number: int) -> JobRow:
    """Gives the job that is queued: the same one, or one that first takes its task's claim."""
    actor.require(Role.OWNER)
    row = control.find(tx, kind, number)
    execution = _Execution(tx, row)
    if refusal := execution.why_not_retry():
        raise refusal
    audit(tx, actor, "execution.retry", f"job:{row.id}", kind=row.kind, subject=row.subject)
    if (task_id := execution.ended_task) and (job_id := records.reclaim(tx, task_id)):
        return tx.require(JobRow, job_id)
    control.retry(tx, row)
    for follow in (follow for each in WIRINGS for follow in each.on_retry):
        follow(tx, row)
    return row


def _improvement_of(tx: Tx, row: JobRow) -> Improvement | None:
    """The one that this job runs, or will run once it has the claim."""
    if row.kind in (improvements.RUN.name, improvements.PROPOSE.name):
        return tx.require(Improvement, row.args["improvement_id"])
    is_claim = row.kind in (CLAIM.name, records.RECLAIM.name)
    return improvements.of_task(tx, row.args["task_id"]) if is_claim else None


def retried(tx: Tx, text: Catalog, row: JobRow) -> str:
    """The reply to a retry. It warns of work that goes on to publish with no further step."""
    lines, improvement = [text("jobs.retried", id=row.id)], _improvement_of(tx, row)
    if improvement and improvement.ship and row.kind != improvements.PROPOSE.name:
        brief = improvements.brief_of(improvement)
        opens = Grant.OPEN_PR in brief.grant and not brief.on_pull
        if brief.grant & WRITES_CODE:
            lines.append(text("fixes.will_open" if opens else "fixes.will_push", id=improvement.id))
    return "\n".join(lines)
