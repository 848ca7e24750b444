"""Carries out a confirmed draft at most once, and tells its author how that went."""

from sqlalchemy import select

from gugabobo import approvals
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.chat import guidance
from gugabobo.chat.drafts import decisions, glitter
from gugabobo.chat.drafts.tables import Draft, DraftKind, DraftStatus
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.jobs import Job, JobKind, enqueue
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.messaging import Address, Outbound, OutcomeUnknown, outbox
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.people import Role, audit
from gugabobo.people.accounts import actor_for
from gugabobo.plumbing import sha256_of
from gugabobo.services import Services

DECIDED = approvals.decided_job(approvals.DRAFT)
ABANDONED = JobKind("draft.abandoned")
TRANSFER = JobKind("draft.transfer", on_failure=ABANDONED)
EXPIRED = JobKind("draft.expired")
"""Reports in place of `DELIVERED`, which needs the recipient's channel and expires without it."""
DELIVERED = JobKind("draft.delivered", on_failure=EXPIRED, cancellable=False)


async def on_decision(services: Services, job: Job) -> None:
    await job.commit(begin, services, job.args["approval_id"])


def begin(tx: Tx, services: Services, approval_id: int | None) -> None:
    """Acts on the decision, unless that has been done."""
    draft = tx.scalars(select(Draft).filter_by(approval_id=approval_id)).one()
    approval = tx.get_one(Approval, approval_id)
    if approval.status == ApprovalStatus.REJECTED:
        draft.status = DraftStatus.CANCELLED
    if approval.status != ApprovalStatus.APPROVED:
        return
    approval.status, draft.status = ApprovalStatus.USED, DraftStatus.CONFIRMED
    actor = actor_for(tx, services.settings, draft.actor_platform, draft.actor_user_id)
    try:
        actor.require(Role.OWNER)
        if draft.kind == DraftKind.MESSAGE:
            _send(tx, draft)
        elif draft.kind == DraftKind.FILE:
            # Glitter listens on a fixed port while it sends, so transfers take turns.
            enqueue(tx, TRANSFER, {"draft_id": draft.id}, lane="glitter")
        else:
            now = guidance.whole(services.settings, draft.recipient)
            if now != draft.content and sha256_of(now) != draft.details["replaces"]:
                raise Refusal("drafts.changed", name=draft.recipient)
            with tx.begin_nested():  # A refusal takes its audit entry with it.
                guidance.replace(tx, services.settings, actor, draft.recipient, draft.content)
            _end(tx, services, draft.id, DraftStatus.DONE)
    except Refusal as refusal:
        _end(tx, services, draft.id, DraftStatus.FAILED, refusal.render(services.text))


def _send(tx: Tx, draft: Draft) -> None:
    to = Address.model_validate(draft.details)
    delivery_id = outbox.send(tx, to, Outbound(text=draft.content), once=True)
    draft.status = DraftStatus.STARTED
    # Next in the recipient's lane, it runs as soon as the delivery has ended.
    outbox.in_turn(tx, to, DELIVERED, {"draft_id": draft.id, "delivery_id": delivery_id})


def follow_retry(tx: Tx, retried: JobRow) -> None:
    """If that job sends a draft, the draft is under way again and its author will hear the end."""
    if retried.kind != outbox.DELIVER.name:
        return
    later = select(JobRow).filter_by(lane=retried.lane).where(JobRow.id > retried.id)
    report = tx.scalar(later.order_by(JobRow.id).limit(1))
    if not report or report.kind != DELIVERED.name or report.status in UNFINISHED:
        return
    if report.args["delivery_id"] == retried.args["delivery_id"]:
        draft = tx.require(Draft, report.args["draft_id"])
        draft.status, draft.error = DraftStatus.STARTED, None
        outbox.in_turn(tx, Address.model_validate(draft.details), DELIVERED, report.args)


async def report_delivery(services: Services, job: Job) -> None:
    delivery = await services.db.read(Tx.require, Delivery, job.args["delivery_id"])
    error = delivery.error
    match delivery.status:
        case DeliveryStatus.QUEUED | DeliveryStatus.SENDING:
            raise Later(0.5, "the delivery's end is not recorded yet")
        case DeliveryStatus.SENT:
            status = DraftStatus.DONE
        case DeliveryStatus.WITHHELD:
            status, error = DraftStatus.FAILED, services.text("drafts.replies_off")
        case DeliveryStatus.FAILED if not delivery.parts_sent:
            status = DraftStatus.FAILED
        case _:
            status = DraftStatus.UNKNOWN
    await job.commit(_end, services, job.args["draft_id"], status, error)


async def transfer(services: Services, job: Job) -> None:
    draft = await services.db.read(Tx.require, Draft, job.args["draft_id"])
    if draft.status != DraftStatus.CONFIRMED:
        return await abandon(services, job)
    await job.save(lambda tx: setattr(tx.require(Draft, draft.id), "status", DraftStatus.STARTED))
    status, error = DraftStatus.DONE, None
    try:
        await glitter.send(services.settings, draft.recipient, **draft.details)
    except Refusal as refusal:
        status, error = DraftStatus.FAILED, refusal.render(services.text)
    except OutcomeUnknown as doubt:
        status, error = DraftStatus.UNKNOWN, str(doubt)
    return await job.commit(_end, services, draft.id, status, error)


async def abandon(services: Services, job: Job) -> None:
    cause = services.text("drafts.interrupted")
    await job.commit(_end, services, job.args["draft_id"], DraftStatus.UNKNOWN, cause)


def _end(
    tx: Tx, services: Services, draft_id: int, status: DraftStatus, error: str | None = None
) -> None:
    draft = tx.require(Draft, draft_id)
    if draft.status not in (DraftStatus.CONFIRMED, DraftStatus.STARTED):
        return
    draft.status, draft.error = status, error and services.redact(error)
    actor = actor_for(tx, services.settings, draft.actor_platform, draft.actor_user_id)
    audit(tx, actor, f"draft.{status}", f"draft:{draft.id}", recipient=draft.recipient)
    if draft.report_to:
        report = Outbound(text=decisions.outcome(tx, services.settings, draft))
        outbox.send(tx, Address.model_validate(draft.report_to), report)
