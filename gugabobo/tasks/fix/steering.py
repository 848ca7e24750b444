"""What an owner does with a coding task by hand: create, approve, reject, run, ship, propose."""

from gugabobo import approvals, maintenance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import control, enqueue
from gugabobo.jobs.tables import Status
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import answers
from gugabobo.releases.tables import PullStatus
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.brief import Brief, Material, Trigger
from gugabobo.tasks.fix import feedback_status, improvements
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import OPEN, Feedback, FeedbackStatus, Task, item_name

RISKS = ("low", "medium", "high")


def why_done(tx: Tx, improvement: Improvement) -> Refusal | None:
    """Why it can no longer be run or rejected, if that is so."""
    if improvement.pr_number:
        return Refusal("fixes.already_shipped", id=improvement.id, number=improvement.pr_number)
    if not (brief := improvements.brief_of(improvement)).on_pull:
        return None
    name = item_name(brief.repo, brief.number)
    if improvement.runner_status == RunnerStatus.PUSHED:
        return Refusal("fixes.already_pushed", id=improvement.id, name=name)
    pull, task = improvements.pull_of(tx, improvement), tx.require(Task, improvement.task_id)
    # Work that is still open stays open to a rejection, which is what ends it.
    if pull and pull.status in (PullStatus.MERGED, PullStatus.CLOSED) and task.status not in OPEN:
        return Refusal("releases.not_open", name=name)
    return None


def why_not_run(tx: Tx, improvement: Improvement) -> Refusal | None:
    if improvement.approval_status != PlanStatus.APPROVED:
        return Refusal("fixes.not_approved", id=improvement.id)
    return why_done(tx, improvement)


def from_feedback(
    tx: Tx, services: Services, actor: Actor, feedback_id: int, scope: str = "", risk: str = "low"
) -> Improvement:
    """An improvement of the bot's own repository."""
    actor.require(Role.OWNER)
    feedback = tx.require(Feedback, feedback_id)
    if (risk := risk.strip().lower()) not in RISKS:
        raise Refusal("fixes.bad_risk", risks=", ".join(RISKS))
    scope = services.redact(scope)
    brief = Brief(
        repo=services.settings.own_repository,
        title=" ".join(feedback.content.split())[:70],
        trigger=Trigger(type="feedback", user=actor.label),
        why=feedback.content,
        instructions="Change the project so that it answers the feedback."
        + (f" Keep to this part of it: {scope}." if scope else ""),
        material=(Material(source=f"feedback {feedback.id}", text=feedback.content),),
        grant=improvements.FIX_GRANT,
        by_hand=True,
    )
    improvement = improvements.create(tx, brief, source="feedback")
    improvement.feedback_id, improvement.scope, improvement.risk = feedback.id, scope, risk
    feedback.status = FeedbackStatus.TRIAGED
    audit(tx, actor, "improvement.create", improvement.subject, feedback=feedback.id, risk=risk)
    return improvement


def answer(
    tx: Tx, settings: Settings, actor: Actor, improvement_id: int, *, approve: bool
) -> Improvement:
    """Where a card waits, this answers the card. A no also rejects its proposal."""
    actor.require(Role.OWNER)
    improvement = tx.require(Improvement, improvement_id)
    for card in improvements.waiting_cards(tx, improvement):
        approvals.decide(tx, settings, actor, card, approve=approve)
    if not approve and (refusal := why_done(tx, improvement)):
        raise refusal
    improvement.approval_status = PlanStatus.APPROVED if approve else PlanStatus.REJECTED
    if not approve:
        improvements.cancel(tx, settings, improvement.task_id)
        pull = improvements.pull_of(tx, improvement)
        if pull and pull.improvement_id == improvement.id and pull.is_live:
            answers.reject_pull(tx, settings, actor, pull.id)
    feedback_status.update(tx, improvement, approved=approve)
    audit(tx, actor, f"improvement.{improvement.approval_status}", improvement.subject)
    return improvement


def _runnable(tx: Tx, settings: Settings, actor: Actor, improvement_id: int) -> Improvement:
    actor.require(Role.OWNER)
    maintenance.require_running(tx, settings)
    improvement = tx.require(Improvement, improvement_id)
    if refusal := why_not_run(tx, improvement):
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
    if (job := improvements.unfinished_job(tx, improvement)) and job.status == Status.RUNNING:
        if not job.is_stale(tx.now):
            raise Refusal("fixes.busy", id=improvement.id)
        control.retry(tx, job)
    if not ship:
        improvement.forget_work()
        improvements.void_cards(tx, settings, improvement)
    improvement.ship = ship
    audit(tx, actor, "improvement.ship" if ship else "improvement.run", improvement.subject)
    return records.reclaim(tx, improvement.task_id) or improvements.go(tx, improvement)


def propose(tx: Tx, settings: Settings, actor: Actor, improvement_id: int) -> int:
    """Opens a pull request that holds only a statement of intent. Gives the job's id."""
    improvement = _runnable(tx, settings, actor, improvement_id)
    if not improvement.feedback_id:
        raise Refusal("fixes.not_from_feedback", id=improvement.id)
    audit(tx, actor, "improvement.pull_request", improvement.subject)
    args, subject = {"improvement_id": improvement.id}, improvement.subject
    return enqueue(tx, improvements.PROPOSE, args, lane=subject, subject=subject) or 0
