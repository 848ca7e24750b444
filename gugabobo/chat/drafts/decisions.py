"""Whose drafts are where, and the owner's answer to one."""

from sqlalchemy import select, update

from gugabobo import approvals
from gugabobo.approvals import Approval
from gugabobo.chat.drafts.tables import Draft, DraftStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit


def decide(
    tx: Tx, settings: Settings, actor: Actor, conversation: str, number: int, *, confirm: bool
) -> Draft:
    actor.require(Role.OWNER)
    draft = tx.get(Draft, number)
    if draft is None or draft.conversation_id != conversation:
        raise NotFound("drafts.not_here", id=number)
    if draft.state(tx.now) != DraftStatus.PENDING:
        raise Refusal("drafts.settled", outcome=outcome(tx, settings, draft))
    approval = tx.get_one(Approval, draft.approval_id)
    approvals.decide(tx, settings, actor, approval, approve=confirm)
    return draft


def withdraw(tx: Tx, settings: Settings, actor: Actor, number: int) -> Draft:
    """For the dashboard: any owner may stop a waiting draft. Only its author can confirm it."""
    actor.require(Role.OWNER)
    draft = tx.require(Draft, number)
    if draft.status != DraftStatus.PENDING:
        raise Refusal("drafts.settled", outcome=outcome(tx, settings, draft))
    draft.status = DraftStatus.CANCELLED
    approval = tx.get_one(Approval, draft.approval_id)
    approvals.settle(tx, approval, approvals.ApprovalStatus.VOID, outcome(tx, settings, draft))
    audit(tx, actor, "draft.withdrawn", approval.subject)
    return draft


def move(tx: Tx, old: str, new: str) -> None:
    """A conversation's drafts follow it to its new name."""
    tx.execute(update(Draft).filter_by(conversation_id=old).values(conversation_id=new))
    tx.execute(update(Approval).filter_by(only_conversation=old).values(only_conversation=new))


def recent(tx: Tx, conversation: str | None = None, most: int = 10) -> list[Draft]:
    """Newest first; of every conversation, if none is named."""
    drafts = select(Draft).order_by(Draft.id.desc()).limit(most)
    if conversation:
        drafts = drafts.filter_by(conversation_id=conversation)
    return list(tx.scalars(drafts))


def waits_for(tx: Tx, platform: str, user_id: str) -> bool:
    """Whether that account has a draft that it could still confirm."""
    theirs = select(Draft.id).filter_by(actor_platform=platform, actor_user_id=user_id)
    waiting = theirs.filter_by(status=DraftStatus.PENDING).where(Draft.expires_at >= tx.now)
    return tx.scalar(waiting.limit(1)) is not None


def outcome(tx: Tx, settings: Settings, draft: Draft) -> str:
    text = Catalog(settings.language)
    state = text(f"drafts.is_{draft.state(tx.now)}", error=draft.error or "-")
    return text("drafts.outcome", id=draft.id, recipient=draft.recipient, state=state)
