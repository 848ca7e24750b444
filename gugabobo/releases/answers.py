"""An owner's yes, no, or change of mind on a merge. Chat, the CLI and HTTP all come here."""

import re
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import select

from gugabobo import approvals
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.messaging.tables import Delivery
from gugabobo.people import Actor, Role, audit
from gugabobo.plumbing import one_line
from gugabobo.releases import cards, pulls
from gugabobo.releases.tables import PullRequest, PullStatus

UNREAD = timedelta(seconds=10)
"""A card that takes another's place this shortly before a reply was not the one that was read."""


def reconsider(tx: Tx, actor: Actor, pull_id: int) -> None:
    """Takes back a rejection, if there is one, for an owner who asks to merge or follow it.

    Call it in the transaction that checks the request, so that a refusal leaves the rejection.
    """
    actor.require(Role.OWNER)
    if (pull := tx.require(PullRequest, pull_id)).can_be_reconsidered:
        pull.status, pull.rejected = PullStatus.OPEN, False
        audit(tx, actor, "merge.reconsidered", pull.name)


def card_for(
    tx: Tx, settings: Settings, pull_id: int, sha: str | None = None, base: str | None = None
) -> Approval | None:
    """The card that a numbered answer binds to, or None if the pull request has none yet.

    Naming the commit stands in for a card. The record comes from `references.resolve`.
    """
    pull = tx.require(PullRequest, pull_id)
    if pull.can_be_reconsidered:
        raise Refusal("releases.was_rejected", name=pull.name)
    if not pull.is_live:
        raise Refusal("releases.not_open", name=pull.name)
    card = cards.live(tx, pull)
    if sha is None:
        return card
    if not re.fullmatch("[0-9a-f]{7,64}", sha := sha.strip().lower()):
        raise Refusal("releases.bad_sha")
    if not pull.head_sha.startswith(sha) or base not in (None, pull.base_branch):
        raise cards.not_that_commit(pull, pull.shown)
    earlier = [cards.shown_on(old) for old in cards.history(tx, pull)]
    named = [shown for shown in earlier if shown.sha.startswith(sha)]
    # Anyone who can push can make a commit whose first seven digits match another's.
    if any(shown.sha != pull.head_sha for shown in named):
        raise Refusal("releases.ambiguous_sha", name=pull.name)
    if base is None and any(shown.base != pull.base_branch for shown in named):
        raise Refusal("releases.base_moved", name=pull.name, base=one_line(pull.base_branch))
    return card if card and cards.shown_on(card) == pull.shown else cards.ask(tx, settings, pull)


def card_to_approve(
    tx: Tx,
    settings: Settings,
    actor: Actor,
    pull_id: int,
    sha: str | None = None,
    base: str | None = None,
) -> tuple[Approval, bool]:
    """Outside chat: the card, and whether the owner must be shown it before it is approved."""
    reconsider(tx, actor, pull_id)
    if (card := card_for(tx, settings, pull_id, sha, base)) is None:
        return show(tx, settings, pull_id), True
    return card, sha is None and _must_show(tx, card)


def _must_show(tx: Tx, card: Approval) -> bool:
    """True, once, if it took the place of another commit's card and no owner can have read it."""
    earlier = cards.history(tx, cards.pull_of(tx, card))
    if card.payload.get("printed") or all(old.fingerprint == card.fingerprint for old in earlier):
        return False
    sent = select(Delivery.id).filter_by(topic=card.topic)
    if tx.scalar(sent.where(Delivery.sent_at < tx.now - UNREAD).limit(1)):
        return False
    card.payload = card.payload | {"printed": True}
    return True


def show(tx: Tx, settings: Settings, pull_id: int) -> Approval:
    """The live card, which is sent now if there is none. `payload["text"]` is what it says."""
    pull = tx.require(PullRequest, pull_id)
    return cards.live(tx, pull) or cards.send(tx, settings, pull)


def approve(tx: Tx, settings: Settings, actor: Actor, card: Approval) -> str:
    """Gives the reply. The merge follows in a job, once the gate is green."""
    approvals.decide(tx, settings, actor, card, approve=True)
    text = Catalog(settings.language)
    reply = text("releases.approved", summary=card.summary)
    if pulls.being_worked_on(tx, cards.pull_of(tx, card)):
        reply += "\n" + text("releases.drops_revision")
    return reply


def reject(tx: Tx, settings: Settings, actor: Actor, card: Approval, reason: str = "") -> str:
    pull, text = cards.pull_of(tx, card), Catalog(settings.language)
    approvals.decide(tx, settings, actor, card, approve=False, overrules_yes=True)
    pull.rejected = True
    if reason.strip():
        pull.corrections = [*pull.corrections, reason.strip()]
    key = "releases.rejected_ours" if pull.improvement_id else "releases.rejected"
    return text(key, summary=card.summary) + _beyond_recall(text, pull, card)


def reject_pull(tx: Tx, settings: Settings, actor: Actor, pull_id: int, reason: str = "") -> str:
    """Saying no needs no card."""
    card = card_for(tx, settings, pull_id)
    card = card or cards.ask(tx, settings, tx.require(PullRequest, pull_id))
    return reject(tx, settings, actor, card, reason)


def withdraw(
    tx: Tx,
    settings: Settings,
    actor: Actor,
    card: Approval,
    say: Callable[[str], None] = lambda _reply: None,
) -> str:
    """A new card goes out, so that it can still be approved later. `say` gets the reply first."""
    actor.require(Role.OWNER)
    if card.status != ApprovalStatus.APPROVED:
        raise Refusal("releases.not_approved", summary=card.summary)
    text = Catalog(settings.language)
    reply = text("releases.withdrawn", summary=card.summary) + take_back(tx, text, actor, card)
    say(reply)
    cards.keep_current(tx, settings, cards.pull_of(tx, card))
    return reply


def take_back(tx: Tx, text: Catalog, actor: Actor, card: Approval) -> str:
    """Voids an approval. Gives a warning if GitHub may merge all the same."""
    approvals.settle(tx, card, ApprovalStatus.VOID, text("releases.card_withdrawn", by=actor.label))
    audit(tx, actor, "merge.withdrawn", card.name, shown=card.fingerprint)
    return _beyond_recall(text, cards.pull_of(tx, card), card)


def _beyond_recall(text: Catalog, pull: PullRequest, card: Approval) -> str:
    """A change of mind always stops further merge requests, but not one that GitHub has."""
    if cards.was_queued(card):
        return "\n" + text("releases.still_queued")
    return "\n" + text("releases.maybe_late") if pull.merging else ""
