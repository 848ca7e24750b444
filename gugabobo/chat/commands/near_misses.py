"""Words that look like an answer to a card and are none. Each gets a hint, and does nothing.

A model would reply as if it had been done.
"""

import re

from gugabobo import approvals
from gugabobo.approvals import ApprovalStatus
from gugabobo.approvals.decisions import LIVE
from gugabobo.chat import addressing
from gugabobo.chat.commands import drafts
from gugabobo.chat.commands.command import Command
from gugabobo.chat.drafts.decisions import waits_for
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.messaging import Inbound, outbox
from gugabobo.people import Role
from gugabobo.releases import cards

_MERGE = "合并|merge"
_VERDICT = "同意|批准|确认|拒绝|通过|取消|撤[回销]|发送|approved?|reject(?:ed)?|deny|lgtm"
_SMALL_WORDS = (
    "[我那就先请不别要吧了啦的呀好行是嗯合发👍👌✅]|可以|暂时|直接|没问题"
    "|ok(?:ay)?|yes|not?|do(?:n['’]t)?|please|it|this|go|ahead"
)
_WORD = rf"(?:{_MERGE}|{_VERDICT}|{_SMALL_WORDS})[\s,]{{0,3}}"


def _around(verb: str) -> str:
    """A verb among words that say no more than yes or no, perhaps with a number or a reason."""
    more = r"(?:\s?#?[0-9]{1,9})?(?:[:,][^?]{1,200})?"
    return rf"(?:{_WORD}){{0,6}}(?:{verb})(?:\s?{_WORD}){{0,6}}{more}"


async def not_understood(_exchange: Exchange) -> None:
    raise Refusal("releases.not_understood")


async def which_card(_exchange: Exchange) -> None:
    raise Refusal("approvals.which")


async def how_to_revise(_exchange: Exchange) -> None:
    raise Refusal("fixes.revise_how")


async def how_to_answer(exchange: Exchange) -> None:
    card = await exchange.services.db.read(addressing.quoted_request, exchange.message)
    if card and card.is_merge and card.status == ApprovalStatus.APPROVED:
        raise addressing.still_stands(exchange.message, [card])
    raise approvals.how_to_answer(card) if card else Refusal("releases.not_understood")


def _quotes_a_live_card(tx: Tx, message: Inbound) -> bool:
    card = addressing.quoted_request(tx, message)
    return card is not None and card.status in LIVE


def _may_mean_a_card(tx: Tx, message: Inbound) -> bool:
    """Quoting what names no card, or in a group, it is how anyone asks for another go at a poem."""
    if message.address.is_group or not addressing.holds_a_card(tx, message):
        return False
    if message.quote is None:
        return True
    ours = outbox.delivery_of(tx, message.address, message.quote.message_id)
    if ours is None or ours.message.get("markdown"):  # Only the model writes Markdown.
        return False
    names = (cards.pull_of(tx, card).name for card in cards.in_states(tx, *LIVE))
    return any(re.search(rf"{re.escape(name)}(?![0-9])", ours.message["text"]) for name in names)


def _may_mean_a_draft(tx: Tx, message: Inbound) -> bool:
    return not message.address.is_group and waits_for(tx, message.address.platform, message.user_id)


COMMANDS = [
    Command(Phrase("/approve|/deny"), which_card, Role.OWNER),
    Command(Phrase(r"/(?:merge|reject|unapprove|diff)\s.*"), not_understood, Role.OWNER),
    Command(
        Phrase(r"(?:(?:同意|批准|确认|拒绝)\s*合并|撤回\s*批准)[^?]{1,200}"),
        not_understood,
        Role.OWNER,
        when=addressing.holds_a_card,
    ),
    Command(
        Phrase(rf"(?:{_WORD}){{1,6}}|{_around(f'{_MERGE}|{_VERDICT}')}"),
        how_to_answer,
        Role.OWNER,
        when=_quotes_a_live_card,
    ),
    Command(Phrase(_around(_MERGE)), not_understood, Role.OWNER, when=addressing.holds_a_card),
    Command(Phrase(r"改一下\s*+:.*"), how_to_revise, Role.OWNER, when=_may_mean_a_card),
    Command(Phrase("确[认定]|confirm"), drafts.ask_which, Role.OWNER, when=_may_mean_a_draft),
]
