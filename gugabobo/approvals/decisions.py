"""Asking for a decision and taking one. Only code calls `decide`; no model or tool reaches it."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from gugabobo.approvals.tables import Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.errors import Forbidden, Refusal
from gugabobo.jobs import JobKind, enqueue
from gugabobo.locales import Catalog
from gugabobo.messaging import Button, Document, Outbound, outbox
from gugabobo.people import Actor, Role, audit
from gugabobo.people.accounts import is_owner
from gugabobo.plumbing import one_line

LIVE = (ApprovalStatus.PENDING, ApprovalStatus.APPROVED)
SHOWN_CHARS = 1200


def decided_job(kind: str) -> JobKind:
    """Enqueued with `approval_id` on either answer. The package that asked handles it."""
    return JobKind(f"{kind}.decided", max_attempts=10, cancellable=False)


def live(tx: Tx, kind: str, subject: str) -> Approval | None:
    about = select(Approval).where(Approval.kind == kind, Approval.subject == subject)
    return tx.scalar(about.where(Approval.status.in_(LIVE)))


def was_denied(tx: Tx, kind: str, subject: str) -> bool:
    about = select(Approval.id).filter_by(kind=kind, subject=subject)
    return tx.scalar(about.filter_by(status=ApprovalStatus.REJECTED).limit(1)) is not None


def request(
    tx: Tx,
    settings: Settings,
    kind: str,
    subject: str,
    *,
    fingerprint: str,
    summary: str,
    payload: Json | None = None,
    lasts: timedelta | None = None,
    only: tuple[int | None, str] | None = None,
) -> Approval:
    """Replaces any earlier request on the subject. The caller sends the card, under its `topic`.

    `only` is the one person who may decide, and the conversation in which it is listed.
    """
    if earlier := live(tx, kind, subject):
        settle(tx, earlier, ApprovalStatus.VOID, Catalog(settings.language)("approvals.replaced"))
    person, conversation = only or (None, None)
    return tx.insert(
        Approval(
            kind=kind,
            subject=subject,
            fingerprint=fingerprint,
            summary=summary,
            payload=payload or {},
            only_person=person,
            only_conversation=conversation,
            expires_at=None if lasts is None else tx.now + lasts,
            created_at=tx.now,
        )
    )


def question(
    text: Catalog, card: Approval, words: str, document: Document | None = None
) -> Outbound:
    """A card as its owner sees it: the words, how to answer, and a button for each answer."""
    return Outbound(
        text=f"{words}\n\n{text('approvals.hint', id=card.id)}",
        buttons=(
            Button(label=text("approvals.button_yes"), data=f"/approve {card.id}"),
            Button(label=text("approvals.button_no"), data=f"/deny {card.id}"),
        ),
        document=document,
    )


def excerpt(text: Catalog, whole: str, file_name: str) -> tuple[str, Document | None]:
    """Outside text for a card, each line set off so that none passes for the card's own words."""
    lines = (one_line(line, SHOWN_CHARS) for line in whole[:SHOWN_CHARS].splitlines())
    shown = "\n".join(f"│ {line}" for line in lines if line)
    if len(whole) <= SHOWN_CHARS:
        return shown, None
    return f"{shown}…\n{text('approvals.attached')}", Document(name=file_name, text=whole)


def decide(
    tx: Tx,
    settings: Settings,
    actor: Actor,
    approval: Approval,
    *,
    approve: bool,
    overrules_yes: bool = False,
) -> None:
    """An answer is final, unless it `overrules_yes`: a merge is approved long before it happens."""
    actor.require(Role.OWNER)
    if approval.only_conversation and approval.only_person != actor.person_id:
        raise Forbidden("approvals.not_yours", id=approval.number)
    if approval.status not in (LIVE if overrules_yes else (ApprovalStatus.PENDING,)):
        raise Refusal(f"approvals.already_{approval.status}", summary=approval.summary)
    if approval.expires_at and approval.expires_at < tx.now:
        raise Refusal("approvals.expired", summary=approval.summary)
    status = ApprovalStatus.APPROVED if approve else ApprovalStatus.REJECTED
    approval.actor_platform, approval.actor_user_id = actor.platform, actor.user_id
    settle(tx, approval, status, Catalog(settings.language)(f"approvals.{status}", by=actor.label))
    audit(tx, actor, f"{approval.kind}.{status}", approval.name, shown=approval.fingerprint)
    enqueue(tx, decided_job(approval.kind), {"approval_id": approval.id})


def decide_by_number(
    tx: Tx, settings: Settings, actor: Actor, card_id: int, *, approve: bool
) -> Approval:
    card = tx.require(Approval, card_id)
    if card.is_merge or card.is_draft:
        raise how_to_answer(card)
    decide(tx, settings, actor, card, approve=approve)
    return card


def how_to_answer(card: Approval) -> Refusal:
    """For words that are no answer to this card: nothing is done, and it names those that are."""
    if card.is_merge:
        return Refusal("approvals.answer_merge")
    key = "approvals.answer_draft" if card.is_draft else "approvals.answer_other"
    return Refusal(key, id=card.number)


def in_force(tx: Tx, settings: Settings, approval: Approval) -> bool:
    """Approved, by someone who is still an owner."""
    giver = (approval.actor_platform or "", approval.actor_user_id or "")
    return approval.status == ApprovalStatus.APPROVED and is_owner(tx, settings, *giver)


def keep_or_void(tx: Tx, settings: Settings, approval: Approval) -> bool:
    """Whether it is `in_force`, for whoever is about to act. One that lost its owner is voided."""
    if approval.status == ApprovalStatus.APPROVED and not in_force(tx, settings, approval):
        detail = Catalog(settings.language)("approvals.approver_gone")
        settle(tx, approval, ApprovalStatus.VOID, detail)
    return approval.status == ApprovalStatus.APPROVED


def settle(tx: Tx, approval: Approval, status: ApprovalStatus, detail: str) -> None:
    """Change the status, and say so on every card that was sent."""
    approval.status, approval.detail = status, detail
    approval.decided_at = approval.decided_at or tx.now
    outbox.amend(tx, approval.topic, detail)


def open_cards(
    tx: Tx, kind: str | None = None, status: ApprovalStatus = ApprovalStatus.PENDING
) -> list[Approval]:
    waiting = select(Approval).where(
        Approval.status == status,
        Approval.expires_at.is_(None) | (Approval.expires_at > tx.now),
    )
    if kind:
        waiting = waiting.where(Approval.kind == kind)
    return list(tx.scalars(waiting.order_by(Approval.id)))


def send_withheld(tx: Tx, settings: Settings, platforms: Collection[str]) -> None:
    """For platforms whose replies are on again: an owner must see a card that still waits."""
    topics = [topic for card in open_cards(tx) for topic in (card.topic, card.attachment_topic)]
    outbox.send_withheld(tx, settings, platforms, topics)
