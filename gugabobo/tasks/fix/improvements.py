"""Making, starting and stopping coding tasks. Every source comes here."""

import re
import secrets

from sqlalchemy import ColumnElement, String, and_, cast, func, select

from gugabobo import approvals
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.config.policy import Grant
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.db import Tx
from gugabobo.jobs import JobKind, control, enqueue
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.locales import Catalog
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.tasks import records
from gugabobo.tasks.brief import Brief, unattended
from gugabobo.tasks.fix import issues
from gugabobo.tasks.fix.tables import SUBJECT, Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import OPEN, Task, TaskKind, TaskStatus

GIVE_UP = JobKind("improvement.failed")
RUN = JobKind("improvement.run", "sandbox", max_attempts=5, on_failure=GIVE_UP)
PROPOSE = JobKind("improvement.propose", "github")
PLAN_CARD, PUSH_CARD = "issue", "push"
"""The kinds of approval: before a stranger's issue is worked on, and before a gated push."""
_UNAPPROVED = Task.id.in_(select(Improvement.task_id).filter_by(approval_status=PlanStatus.PENDING))
AT_PUSH_CARD = select(SUBJECT + cast(Improvement.id, String)).where(
    Improvement.runner_status == RunnerStatus.AWAITING_APPROVAL
)
"""The subjects of those that wait there."""
FIX_GRANT = frozenset({Grant.COMMENT, Grant.PUSH, Grant.OPEN_PR})


def brief_of(improvement: Improvement) -> Brief:
    return Brief.model_validate(improvement.brief)


def of_task(tx: Tx, task_id: int) -> Improvement | None:
    return tx.scalar(select(Improvement).filter_by(task_id=task_id))


def under_way(tx: Tx, repo: str, number: int) -> int | None:
    """An open coding task on this issue or pull request, other than one that awaits approval."""
    return tx.scalar(select(Task.id).where(_open_on(repo, number), ~_UNAPPROVED).limit(1))


def rival_of(tx: Tx, improvement: Improvement) -> int | None:
    """Another task that is at work on the same issue, and may publish code."""
    own = tx.require(Task, improvement.task_id)
    others = select(Improvement).join(Task).where(_open_on(own.repo, own.number))
    started = tx.scalars(others.where(Task.id != own.id, Task.started_at.is_not(None))).all()
    return next((each.task_id for each in started if brief_of(each).grant & WRITES_CODE), None)


def _open_on(repo: str, number: int | None) -> ColumnElement[bool]:
    about = (
        Task.kind == TaskKind.CODE,
        func.lower(Task.repo) == repo.lower(),
        Task.number == number,
    )
    return and_(*about, Task.status.in_(OPEN))


def open_fix(tx: Tx, repo: str, number: int, *, but: int = 0) -> PullRequest | None:
    """The open pull request that a task on an issue has made. `but` leaves one improvement out."""
    about = select(Improvement.id).join(Task).filter_by(repo=repo, number=number)
    about = about.where(Improvement.id != but)
    made = select(PullRequest).where(PullRequest.improvement_id.in_(about))
    return tx.scalar(made.filter_by(status=PullStatus.OPEN).limit(1))


def pull_of(tx: Tx, improvement: Improvement) -> PullRequest | None:
    """The one that it works on or opened. An ended proposal counts until the next run."""
    brief, newest = improvement.brief, select(PullRequest).order_by(PullRequest.id.desc()).limit(1)
    if brief.get("on_pull"):
        newest = newest.where(func.lower(PullRequest.repo) == brief["repo"].lower())
        return tx.scalar(newest.filter_by(number=brief["number"]))
    newest = newest.filter_by(improvement_id=improvement.id)
    if improvement.pr_number:
        newest = newest.filter_by(number=improvement.pr_number)
    elif improvement.runner_status != RunnerStatus.PR_OPEN:
        newest = newest.filter_by(status=PullStatus.OPEN)
    return tx.scalar(newest)


def plan(tx: Tx, task: Task, brief: Brief) -> Improvement:
    """Gives a task its brief. Nothing runs until it is approved and queued."""
    words = [str(brief.number or ""), *re.findall("[a-z0-9]+", brief.title.lower())[:5]]
    # The random part keeps the name clear of other people's branches, and other installs'.
    name = "-".join(word[:20] for word in [*words, secrets.token_hex(3)] if word)
    task.status = TaskStatus.WAITING
    return tx.insert(
        Improvement(
            task_id=task.id,
            brief=brief.model_dump(mode="json"),
            approval_status=PlanStatus.PENDING,
            branch_name=f"gugabobo/{re.sub('[^a-z0-9_-]', '-', brief.agent) or 'fix'}/{name}",
            created_at=tx.now,
        )
    )


def create(tx: Tx, brief: Brief, *, source: str, project: str = "") -> Improvement:
    about = (TaskKind.CODE, brief.repo, brief.number, brief.title)
    task = records.create(tx, *about, source=source, project=project, agent=brief.agent)
    return plan(tx, task, brief)


def start(tx: Tx, task: Task, brief: Brief) -> int:
    """Runs a task that its source has already vouched for. Gives the job's id.

    One that is retried takes the new brief: the same text, under today's policy.
    """
    improvement = of_task(tx, task.id) or plan(tx, task, brief)
    improvement.brief = brief.model_dump(mode="json")
    return go(tx, improvement)


def move(tx: Tx, improvement: Improvement, status: RunnerStatus, error: str | None = None) -> None:
    """The one way to change its status, since the evaluation that led to it shows that too.

    Queueing it also reopens its task.
    """
    improvement.runner_status = status
    issues.follow_fix(tx, improvement, error)
    if status == RunnerStatus.QUEUED:
        records.requeue(tx, improvement.task_id)


def go(tx: Tx, improvement: Improvement) -> int:
    improvement.approval_status = PlanStatus.APPROVED
    if job := unfinished_job(tx, improvement):
        return job.id
    move(tx, improvement, RunnerStatus.QUEUED)
    brief, subject = brief_of(improvement), improvement.subject
    in_turn = brief.on_pull or brief.trigger.type == "issue"
    lane = pulls.branch_lane(brief.repo, brief.number) if in_turn else subject
    return enqueue(tx, RUN, {"improvement_id": improvement.id}, lane=lane, subject=subject) or 0


def follow_retry(tx: Tx, retried: JobRow) -> None:
    if retried.kind == RUN.name:
        improvement = tx.require(Improvement, retried.args["improvement_id"])
        move(tx, improvement, RunnerStatus.QUEUED)
        improvement.brief = unattended(improvement.brief)


def unfinished_job(tx: Tx, improvement: Improvement) -> JobRow | None:
    jobs = select(JobRow).filter_by(subject=improvement.subject, kind=RUN.name)
    return tx.scalar(jobs.where(JobRow.status.in_(UNFINISHED)))


def cancel(tx: Tx, settings: Settings, task_id: int) -> None:
    """Stops a task wherever it is. One that has ended stays as it ended."""
    improvement = of_task(tx, task_id)
    if asking := records.reclaiming(tx, task_id):
        control.cancel(tx, asking)
    if improvement and (job := unfinished_job(tx, improvement)):
        control.cancel(tx, job)
    elif tx.require(Task, task_id).status in OPEN:
        if improvement:
            if improvement.runner_status == RunnerStatus.AWAITING_APPROVAL:
                control.cancel_parked(tx, improvement.subject)
            move(tx, improvement, RunnerStatus.CANCELLED)
            void_cards(tx, settings, improvement)
        records.finish(tx, task_id, TaskStatus.CANCELLED)


def drop_unapproved(tx: Tx, settings: Settings, repo: str, number: int) -> None:
    """A fix that only waits for its card gives way to newer work on the issue."""
    waiting = select(Task.id).where(_open_on(repo, number), _UNAPPROVED)
    for task_id in tx.scalars(waiting).all():
        cancel(tx, settings, task_id)


def waiting_cards(tx: Tx, improvement: Improvement) -> list[Approval]:
    cards = (approvals.live(tx, kind, improvement.subject) for kind in (PUSH_CARD, PLAN_CARD))
    return [card for card in cards if card and card.status == ApprovalStatus.PENDING]


def void_cards(tx: Tx, settings: Settings, improvement: Improvement) -> None:
    ended = Catalog(settings.language)("fixes.card_void")
    for card in waiting_cards(tx, improvement):
        approvals.settle(tx, card, ApprovalStatus.VOID, ended)
