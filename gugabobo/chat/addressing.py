"""Which card an owner's message means. Where that is not certain, the bot asks."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy import select

from gugabobo.approvals import MERGE, Approval, ApprovalStatus
from gugabobo.approvals.decisions import LIVE
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import narrow
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.messaging import Inbound, outbox
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.people.tables import Account
from gugabobo.releases import answers, cards, pulls, references
from gugabobo.releases.answers import UNREAD
from gugabobo.releases.tables import PullRequest

IN_FLIGHT = timedelta(seconds=3)
"""A message can be seen, and answered, a moment before we have written down that it was sent."""
SHORT_NAME = r"(?!pr#)[a-z0-9_.-]{1,100}+(?=#)"
"""A repository with no organisation, as in `web#15`."""
Among = tuple[ApprovalStatus, ...]
"""The states of the cards that a reply with no quote and no number could mean."""
Meant = Callable[[Tx], Approval | str]
"""Gives the card, or what to say instead."""


async def card_meant(exchange: Exchange, words: str | None, among: Among, *, revive: bool) -> Meant:
    if words is None:
        return partial(_unnamed, exchange, among)
    reference = await _reference(exchange, words)
    pull = await references.resolve(exchange.services, reference)
    return partial(_named, exchange, pull.id, reference.sha, revive)


async def pull_meant(exchange: Exchange, words: str | None) -> PullRequest:
    services = exchange.services
    if words is not None:
        return await references.resolve(services, await _reference(exchange, words))

    def find(tx: Tx) -> PullRequest:
        return cards.pull_of(tx, _quoted_or_only(exchange, LIVE, tx))

    return await services.db.read(find)


async def _reference(exchange: Exchange, words: str) -> references.Reference:
    if not (short := re.match(SHORT_NAME, narrow(words), re.IGNORECASE)):
        return references.Reference.parse(words)
    waiting = await exchange.services.db.read(pulls.still_open)
    named = {pull.repo for pull in waiting if pull.repo.lower().endswith(f"/{short[0].lower()}")}
    if len(named) == 1:
        return references.Reference.parse(named.pop() + words[short.end() :])
    if not waiting:
        raise Refusal("releases.none_pending")
    raise _which(exchange.message, [pull.name for pull in waiting])


def _which(message: Inbound, choices: list[str]) -> Refusal:
    if message.address.is_group:
        return Refusal("releases.which_in_group")
    return Refusal("releases.which", cards="\n".join(choices))


def keep_from_group(exchange: Exchange, card: Approval) -> None:
    """A group is told a card's number, and not what it is about."""
    if exchange.message.address.is_group:
        number = cards.shown_on(card).number if card.is_merge else card.number
        exchange.stand_ins[card.summary] = f"#{number}"


def require_links_to(tx: Tx, message: Inbound, card: Approval) -> None:
    """Only visible words choose a card. But a pasted `#15` may stand for another repository's."""
    pull = cards.pull_of(tx, card)
    for link in message.hidden_links:
        if not re.match(rf"{re.escape(pull.url)}(?:[/?#]|$)", link, re.IGNORECASE):
            raise Refusal("chat.hidden_link", link=link)


def _named(
    exchange: Exchange, pull_id: int, sha: str | None, revive: bool, tx: Tx
) -> Approval | str:
    settings, text = exchange.services.settings, exchange.services.text
    if revive:
        answers.reconsider(tx, exchange.actor, pull_id)
    card = answers.card_for(tx, settings, pull_id, sha)
    if card and sha:
        return card
    if card and card.created_at <= exchange.received_at:
        return _if_read(exchange, card, cards.history(tx, cards.pull_of(tx, card)), tx)
    card = answers.show(tx, settings, pull_id)
    shown = text("releases.look_first", name=cards.pull_of(tx, card).name)
    return shown if exchange.channel else f"{card.payload['text']}\n\n{shown}"


def _unnamed(exchange: Exchange, among: Among, tx: Tx) -> Approval | str:
    card = _quoted_or_only(exchange, among, tx)
    if exchange.message.quote:
        return card
    # It could be mistaken for an earlier card of its own, or for one that has only just gone.
    just_gone = Approval.decided_at > _written(exchange) - 6 * UNREAD
    by_others = Approval.actor_user_id.is_distinct_from(exchange.actor.user_id)
    rivals = select(Approval).filter_by(kind=MERGE)
    rivals = rivals.where((Approval.subject == card.subject) | (just_gone & by_others))
    return _if_read(exchange, card, list(tx.scalars(rivals)), tx)


def quoted_request(tx: Tx, message: Inbound) -> Approval | None:
    delivery = message.quote and outbox.delivery_of(tx, message.address, message.quote.message_id)
    kind, _, number = ((delivery.topic if delivery else None) or "").partition(":")
    return tx.require(Approval, int(number)) if kind == "approval" else None


def quoted_card(tx: Tx, message: Inbound) -> Approval | None:
    card = quoted_request(tx, message)
    return card if card and card.is_merge else None


def holds_a_card(tx: Tx, message: Inbound) -> bool:
    """Whether the sender was sent one that is still open."""
    live = cards.in_states(tx, *LIVE)
    sent = select(Delivery.id).filter_by(platform=message.address.platform, chat_id=message.user_id)
    return bool(tx.scalar(sent.where(Delivery.topic.in_([card.topic for card in live])).limit(1)))


def still_stands(message: Inbound, approved: list[Approval]) -> Refusal:
    """For words that may have been meant to stop a merge, and did not. A group sees no titles."""
    listed = [] if message.address.is_group else approved
    return Refusal("releases.still_stands", cards="".join(f"\n{card.summary}" for card in listed))


def _quoted_or_only(exchange: Exchange, among: Among, tx: Tx) -> Approval:
    waiting = cards.in_states(tx, *among)
    if card := quoted_card(tx, exchange.message):
        return card
    if waiting and among == (ApprovalStatus.APPROVED,):
        # A withdrawal may quote anything else, such as the approval's receipt.
        if len(waiting) > 1:
            raise still_stands(exchange.message, waiting)
        return waiting[0]
    if len(waiting) == 1 and not exchange.message.quote and _had(exchange, waiting[0], tx):
        return waiting[0]
    topics = [card.topic for card in waiting]
    sending = select(Delivery.id).where(Delivery.topic.in_(topics))
    sending = sending.filter_by(status=DeliveryStatus.QUEUED, chat_id=exchange.actor.user_id)
    if tx.now < exchange.received_at + IN_FLIGHT and tx.scalar(sending):
        raise Later(0.1, "a card is on its way")
    if not waiting:
        approved = cards.approved(tx)
        if approved and not exchange.message.address.is_group:
            raise Refusal("approvals.already_approved", summary=approved[-1].summary)
        raise Refusal(f"releases.none_{among[0]}")
    raise _which(exchange.message, [card.summary for card in waiting])


def _had(exchange: Exchange, card: Approval, tx: Tx) -> bool:
    """Whether the person had the card when they replied. Taking an approval back needs none."""
    if card.status == ApprovalStatus.APPROVED:
        return True
    arrived, replied = _arrival(exchange, card, tx), exchange.received_at
    return arrived is not None and arrived <= replied + IN_FLIGHT and card.created_at <= replied


def _if_read(exchange: Exchange, card: Approval, rivals: list[Approval], tx: Tx) -> Approval | str:
    """A reply that may have been meant for another card counts only once it is repeated."""
    if card.status != ApprovalStatus.PENDING or rivals == [card]:
        return card
    arrived = _arrival(exchange, card, tx)
    warned = card.payload.get("warned", {}).get(exchange.actor.label)
    written = _written(exchange)
    # Platforms count whole seconds.
    repeated = (
        warned and exchange.received_at.timestamp() >= warned and written.timestamp() >= int(warned)
    )
    if repeated or (arrived and written > arrived + UNREAD):
        return card
    warnings = card.payload.get("warned", {}) | {exchange.actor.label: tx.now.timestamp()}
    card.payload = card.payload | {"warned": warnings}
    summary = "" if exchange.message.address.is_group else card.summary
    return exchange.services.text("releases.just_replaced", summary=summary).strip()


def _written(exchange: Exchange) -> datetime:
    """A message sent while the bot was down is received long after it was written."""
    claimed = exchange.message.written_at
    return datetime.fromtimestamp(min(claimed or 1e11, exchange.received_at.timestamp()), UTC)


def _arrival(exchange: Exchange, card: Approval, tx: Tx) -> datetime | None:
    """When the card first reached one of this person's accounts."""
    mine = (Account.platform == Delivery.platform) & (Account.user_id == Delivery.chat_id)
    sent = select(Delivery.sent_at).join(Account, mine).where(Delivery.topic == card.topic)
    sent = sent.where(Account.person_id == exchange.actor.person_id, Delivery.sent_at.is_not(None))
    return tx.scalar(sent.order_by(Delivery.sent_at).limit(1))
