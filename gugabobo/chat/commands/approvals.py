"""Answers to cards. Code reads them; no model and no tool can give one."""

from collections.abc import Callable

from gugabobo import approvals
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.approvals.decisions import LIVE
from gugabobo.chat import addressing
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase, unnamed
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.messaging import Document, Inbound, Outbound
from gugabobo.people import Role
from gugabobo.releases import answers, cards, diffs, references

REFERENCE = f"(?:{addressing.SHORT_NAME})?{unnamed(references.PATTERN)}"
PULL = rf"(?:\s*(?P<pull>{REFERENCE}))?"


async def _answer(
    exchange: Exchange,
    pull: str | None,
    act: Callable[[Tx, Approval], str | None],
    among: addressing.Among = (ApprovalStatus.PENDING,),
    *,
    may_link_elsewhere: bool = False,
    revive: bool = False,
) -> None:
    meant = await addressing.card_meant(exchange, pull, among, revive=revive)

    def work(tx: Tx) -> str | None:
        if isinstance(card := meant(tx), str):
            return card
        addressing.keep_from_group(exchange, card)
        if not may_link_elsewhere:
            addressing.require_links_to(tx, exchange.message, card)
        return act(tx, card)

    await exchange.finish(work)


async def approve(exchange: Exchange, pull: str | None = None) -> None:
    settings, actor = exchange.services.settings, exchange.actor
    await _answer(
        exchange, pull, lambda tx, card: answers.approve(tx, settings, actor, card), revive=True
    )


async def reject(exchange: Exchange, pull: str | None = None, reason: str = "") -> None:
    settings, actor = exchange.services.settings, exchange.actor
    reason = reason and exchange.message.with_links(reason)
    await _answer(
        exchange,
        pull,
        lambda tx, card: answers.reject(tx, settings, actor, card, reason),
        LIVE,
        may_link_elsewhere=bool(reason),
    )


async def withdraw(exchange: Exchange, pull: str | None = None) -> None:
    settings, actor = exchange.services.settings, exchange.actor

    def act(tx: Tx, card: Approval) -> None:
        answers.withdraw(tx, settings, actor, card, say=lambda reply: exchange.send(tx, reply))

    await _answer(
        exchange,
        pull,
        act,
        (ApprovalStatus.APPROVED,),
        may_link_elsewhere=True,  # stopping a merge is the safe way to err
    )


async def diff(exchange: Exchange, pull: str | None = None) -> None:
    services = exchange.services
    exchange.require_private()
    row = await addressing.pull_meant(exchange, pull)
    patch, sha = await diffs.read(services, row), row.head_sha
    document = Document(name=f"{row.number}-{sha[:7]}.diff", text=patch)
    await exchange.reply(Outbound(text=f"{row.name}@{sha[:7]}\n{row.url}/files", document=document))


async def decide_other(
    exchange: Exchange, number: str | None = None, yes: str | None = None
) -> None:
    """A stranger's issue, or a push that needs an owner."""
    settings = exchange.services.settings

    def work(tx: Tx) -> str:
        quoted = addressing.quoted_request(tx, exchange.message)
        # The number on a merge card is its pull request's, and may be another card's id.
        if quoted and quoted.is_merge:
            raise approvals.how_to_answer(quoted)
        card_id = quoted.id if quoted and not number else int(number or 0)
        if (card := tx.get(Approval, card_id)) is None:
            raise Refusal("approvals.no_such_card", id=card_id)
        addressing.keep_from_group(exchange, card)
        approvals.decide_by_number(tx, settings, exchange.actor, card_id, approve=yes is not None)
        return f"{card.detail}\n{card.summary}"

    await exchange.finish(work)


def _quotes_a_request(tx: Tx, message: Inbound) -> bool:
    return addressing.quoted_request(tx, message) is not None


async def pending(exchange: Exchange) -> None:
    text = exchange.services.text
    exchange.require_private()

    def line(tx: Tx, card: Approval) -> str:
        if not card.is_merge:
            key = "approvals.line_draft" if card.is_draft else "approvals.line_other"
            return text(key, id=card.number, summary=card.summary)
        state = text(f"releases.checks_{cards.pull_of(tx, card).checks_status}")
        return text(f"approvals.line_merge_{card.status}", summary=card.summary, state=state)

    def work(tx: Tx) -> str:
        waiting = approvals.open_cards(tx) + cards.approved(tx)
        here = [card for card in waiting if card.only_conversation in (None, exchange.conversation)]
        return "\n".join(line(tx, card) for card in here) or text("approvals.nothing_waits")

    await exchange.finish(work)


COMMANDS = [
    Command(
        Phrase(rf"(?:(?:同意|批准|确认)\s*合并|/merge){PULL}"),
        approve,
        Role.OWNER,
        "releases.help_merge",
    ),
    Command(
        Phrase(rf"(?:拒绝\s*合并|/reject){PULL}(?:\s*(?::|,(?!.*\?))\s*(?P<reason>.*))?"),
        reject,
        Role.OWNER,
        "releases.help_reject",
        holds_merges=True,
    ),
    Command(
        Phrase(rf"(?:(?:撤[回销]|取消)\s*批准|/unapprove){PULL}"),
        withdraw,
        Role.OWNER,
        "releases.help_withdraw",
        holds_merges=True,
    ),
    Command(Phrase(rf"/diff{PULL}"), diff, Role.OWNER, "releases.help_diff"),
    Command(
        Phrase(r"(?:(?P<yes>同意\s*#|/approve\s*#?)|拒绝\s*#|/deny\s*#?)(?P<number>[0-9]{1,9})"),
        decide_other,
        Role.OWNER,
    ),
    Command(
        Phrase("(?P<yes>同意|批准|/approve)|拒绝|/deny"),
        decide_other,
        Role.OWNER,
        when=_quotes_a_request,
    ),
    Command(Phrase("/pending"), pending, Role.OWNER, "approvals.help_pending"),
]
