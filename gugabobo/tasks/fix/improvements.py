"""Making, approving, starting and stopping coding tasks. Every source and command comes here."""

import re
import secrets

from sqlalchemy import func, select

from gugabobo import approvals, maintenance
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.config.policy import Grant
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import JobKind, control, enqueue
from gugabobo.jobs.tables import UNFINISHED, JobRow, Status
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.tasks import records
from gugabobo.tasks.brief import Brief, Material, Trigger
from gugabobo.tasks.fix import issues
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import OPEN, Feedback, FeedbackStatus, Task, TaskKind, TaskStatus

GIVE_UP = JobKind("improvement.failed")
RUN = JobKind("improvement.run", "sandbox", max_attempts=5, on_failure=GIVE_UP)
PROPOSE = JobKind("improvement.propose", "github")
PLAN_CARD, PUSH_CARD = "issue", "push"
"""The kinds of approval: before a stranger's issue is worked on, and before a gated push."""
FIX_GRANT = frozenset({Grant.COMMENT, Grant.PUSH, Grant.OPEN_PR})
RISKS = ("low", "medium", "high")


def brief_of(improvement: Improvement) -> Brief:
    return Brief.model_validate(improvement.brief)


def of_task(tx: Tx, task_id: int) -> Improvement | None:
    return tx.scalar(select(Improvement).filter_by(task_id=task_id))


def busy_with(tx: Tx, repo: str, number: int) -> bool:
    """Whether a coding task on this issue or pull request has yet to end."""
    about = select(Task.id).filter_by(kind=TaskKind.CODE, repo=repo, number=number)
    return tx.scalar(about.where(Task.status.in_(OPEN)).limit(1)) is not None


def open_fix(tx: Tx, repo: str, number: int) -> PullRequest | None:
    """The open pull request that any task on an issue has made."""
    about = select(Improvement.id).join(Task).filter_by(repo=repo, number=number)
    made = select(PullRequest).where(PullRequest.improvement_id.in_(about))
    return tx.scalar(made.filter_by(status=PullStatus.OPEN).limit(1))


def pull_of(tx: Tx, improvement: Improvement) -> PullRequest | None:
    """The one that it works on, or else the last that it opened."""
    brief, newest = improvement.brief, select(PullRequest).order_by(PullRequest.id.desc()).limit(1)
    if brief.get("on_pull"):
        newest = newest.where(func.lower(PullRequest.repo) == brief["repo"].lower())
        return tx.scalar(newest.filter_by(number=brief["number"]))
    newest = newest.filter_by(improvement_id=improvement.id)
    shipped = improvement.pr_number
    return tx.scalar(newest.filter_by(number=shipped) if shipped else newest)


def why_done(tx: Tx, improvement: Improvement) -> Refusal | None:
    """Why it can no longer be run or rejected, if that is so."""
    if improvement.pr_number:
        return Refusal("fixes.already_shipped", id=improvement.id, number=improvement.pr_number)
    if not (brief := brief_of(improvement)).on_pull:
        return None
    name = f"{brief.repo}#{brief.number}"
    if improvement.runner_status == RunnerStatus.PUSHED:
        return Refusal("fixes.already_pushed", id=improvement.id, name=name)
    pull, task = pull_of(tx, improvement), tx.require(Task, improvement.task_id)
    # Work that is still open stays open to a rejection, which is what ends it.
    if pull and pull.status in (PullStatus.MERGED, PullStatus.CLOSED) and task.status not in OPEN:
        return Refusal("releases.not_open", name=name)
    return None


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
    """Runs a task that its source has already vouched for. Gives the job's id."""
    return go(tx, of_task(tx, task.id) or plan(tx, task, brief))


def go(tx: Tx, improvement: Improvement) -> int:
    improvement.approval_status = PlanStatus.APPROVED
    if job := _unfinished_job(tx, improvement):
        return job.id
    improvement.runner_status = RunnerStatus.QUEUED
    tx.require(Task, improvement.task_id).status = TaskStatus.QUEUED
    brief, subject = brief_of(improvement), improvement.subject
    in_turn = brief.on_pull or brief.trigger.type == "issue"
    lane = pulls.branch_lane(brief.repo, brief.number) if in_turn else subject
    return enqueue(tx, RUN, {"improvement_id": improvement.id}, lane=lane, subject=subject) or 0


def _unfinished_job(tx: Tx, improvement: Improvement) -> JobRow | None:
    jobs = select(JobRow).filter_by(subject=improvement.subject, kind=RUN.name)
    return tx.scalar(jobs.where(JobRow.status.in_(UNFINISHED)))


def cancel(tx: Tx, settings: Settings, task_id: int) -> None:
    """Stops a task wherever it is. One that has ended stays as it ended."""
    improvement = of_task(tx, task_id)
    if improvement and (job := _unfinished_job(tx, improvement)):
        control.cancel(tx, job)
    elif tx.require(Task, task_id).status in OPEN:
        if improvement:
            improvement.runner_status = RunnerStatus.CANCELLED
            issues.follow_fix(tx, improvement)
            void_cards(tx, settings, improvement)
        records.finish(tx, task_id, TaskStatus.CANCELLED)


def _waiting_cards(tx: Tx, improvement: Improvement) -> list[Approval]:
    cards = (approvals.live(tx, kind, improvement.subject) for kind in (PUSH_CARD, PLAN_CARD))
    return [card for card in cards if card and card.status == ApprovalStatus.PENDING]


def void_cards(tx: Tx, settings: Settings, improvement: Improvement) -> None:
    ended = Catalog(settings.language)("fixes.card_void")
    for card in _waiting_cards(tx, improvement):
        approvals.settle(tx, card, ApprovalStatus.VOID, ended)


def from_feedback(
    tx: Tx, settings: Settings, actor: Actor, feedback_id: int, scope: str = "", risk: str = "low"
) -> Improvement:
    """An improvement of the bot's own repository."""
    actor.require(Role.OWNER)
    feedback = tx.require(Feedback, feedback_id)
    if (risk := risk.strip().lower()) not in RISKS:
        raise Refusal("fixes.bad_risk", risks=", ".join(RISKS))
    brief = Brief(
        repo=settings.own_repository,
        title=" ".join(feedback.content.split())[:70],
        trigger=Trigger(type="feedback", user=actor.label),
        why=feedback.content,
        instructions="Change the project so that it answers the feedback."
        + (f" Keep to this part of it: {scope}." if scope else ""),
        material=(Material(source=f"feedback {feedback.id}", text=feedback.content),),
        grant=FIX_GRANT,
        by_hand=True,
    )
    improvement = create(tx, brief, source="feedback")
    improvement.feedback_id, improvement.scope, improvement.risk = feedback.id, scope, risk
    feedback.status = FeedbackStatus.TRIAGED
    audit(tx, actor, "improvement.create", improvement.subject, feedback=feedback.id, risk=risk)
    return improvement


def answer(
    tx: Tx, settings: Settings, actor: Actor, improvement_id: int, *, approve: bool
) -> Improvement:
    """Where a card waits, this answers the card."""
    actor.require(Role.OWNER)
    improvement = tx.require(Improvement, improvement_id)
    for card in _waiting_cards(tx, improvement):
        approvals.decide(tx, settings, actor, card, approve=approve)
    if not approve and (refusal := why_done(tx, improvement)):
        raise refusal
    improvement.approval_status = PlanStatus.APPROVED if approve else PlanStatus.REJECTED
    if not approve:
        cancel(tx, settings, improvement.task_id)
    audit(tx, actor, f"improvement.{improvement.approval_status}", improvement.subject)
    return improvement


def _runnable(tx: Tx, settings: Settings, actor: Actor, improvement_id: int) -> Improvement:
    actor.require(Role.OWNER)
    maintenance.require_running(tx, settings)
    improvement = tx.require(Improvement, improvement_id)
    if improvement.approval_status != PlanStatus.APPROVED:
        raise Refusal("fixes.not_approved", id=improvement.id)
    if refusal := why_done(tx, improvement):
        raise refusal
    if not improvement.brief["repo"]:
        if not settings.own_repository:
            raise Refusal("fixes.no_own_repository")
        task = tx.require(Task, improvement.task_id)
        task.repo = task.project = settings.own_repository
        improvement.brief = improvement.brief | {"repo": task.repo}
    return improvement


def run(tx: Tx, settings: Settings, actor: Actor, improvement_id: int, *, ship: bool) -> int:
    """Makes a new diff or, to ship, takes the one that was inspected. Gives the job's id."""
    improvement = _runnable(tx, settings, actor, improvement_id)
    if (job := _unfinished_job(tx, improvement)) and job.status == Status.RUNNING:
        if not job.is_stale(tx.now):
            raise Refusal("fixes.busy", id=improvement.id)
        control.retry(tx, job)
    if not ship:
        improvement.forget_work()
        void_cards(tx, settings, improvement)
    improvement.ship = ship
    audit(tx, actor, "improvement.ship" if ship else "improvement.run", improvement.subject)
    return records.reclaim(tx, improvement.task_id) or go(tx, improvement)


def propose(tx: Tx, settings: Settings, actor: Actor, improvement_id: int) -> int:
    """Opens a pull request that holds only a statement of intent. Gives the job's id."""
    improvement = _runnable(tx, settings, actor, improvement_id)
    if not improvement.feedback_id:
        raise Refusal("fixes.not_from_feedback", id=improvement.id)
    audit(tx, actor, "improvement.pull_request", improvement.subject)
    args, subject = {"improvement_id": improvement.id}, improvement.subject
    return enqueue(tx, PROPOSE, args, lane=subject, subject=subject) or 0


def _standing(tx: Tx, improvement: Improvement) -> Json:
    """Its pull request, proposed or revised too, whose ending takes the place of `pr_open`."""
    pull = pull_of(tx, improvement)
    state: str = improvement.runner_status
    if pull and state == RunnerStatus.PR_OPEN and pull.status != PullStatus.OPEN:
        state = pull.status
    return {"state": state, "pull_number": pull.number if pull else improvement.pr_number}


def describe(tx: Tx, improvement: Improvement) -> Json:
    task = tx.require(Task, improvement.task_id)
    bulky = ("brief", "patch", "report", "verdict")
    fields = {name: value for name, value in improvement.as_dict().items() if name not in bulky}
    fields |= _standing(tx, improvement)
    return fields | {"repo": task.repo, "title": task.title, "summary": task.summary}


def recent(tx: Tx, limit: int) -> list[Json]:
    newest = select(Improvement).order_by(Improvement.id.desc()).limit(limit)
    return [describe(tx, improvement) for improvement in tx.scalars(newest)]
