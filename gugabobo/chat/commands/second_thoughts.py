"""An owner's own words for stopping a merge, while an approval stands.

Stopping is the safe way to err, so plain words withdraw the approval. Those that are less plain
are told that it still stands. A model would agree, and the merge would go ahead.
"""

from gugabobo.approvals import ApprovalStatus
from gugabobo.chat import addressing
from gugabobo.chat.commands.approvals import PULL, withdraw
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.messaging import Inbound
from gugabobo.people import Role
from gugabobo.releases import cards

_STOP = (
    "(?:撤[回销]|取消|收回|停止|暂[停缓]|中止|别|不(?:要|用|能|同意|批准)?)"
    r"[先再急着去我刚才的这那个次\s]{0,6}+(?:合并|批准|merge|合(?=[了啦吧\W]|$))"
    r"|(?:合并|批准)先?(?:撤[回销]|取消|暂[停缓]|等等|等一下)"
    r"|\b(?:do(?:n['’]?t|\snot)|stop|cancel|abort|undo|revoke|withdraw|take\sback"
    r"|hold(?:\soff(?:\son)?)?)\s(?:(?:the|my|that|this)\s)?(?:merg(?:e|ing)|approval)\b"
    r"|\bunapprove\b"
)
_BEFORE = (
    "(?:(?:等等|等一?下|稍等|慢着|算了|不对|不行|暂时|还是|麻烦|帮我|这个|[先请我你那要想]"
    r"|wait|hold\son|no|sorry|actually|please|i)[\s,.!。…]{0,6}+){0,5}"
)
_AFTER = r"(?:[\s,]?(?:[了啦吧啊哈它先]|这个|一下|it|this|that|yet|(?:for\s)?now|please)){0,4}"
_BARE = (
    "等等|等一?下|稍等|慢着|算了|取消|撤[回销]|停(?:下|止)?|暂停|先?(?:别|不要)"
    r"|/?(?:stop|cancel|undo|abort)|wait|hold\s(?:on|it)|never\s?mind"
)
_NO_QUESTION = r"(?!.{0,200}(?:[?吗]|怎么|如何|什么|要不要|能不能|\bhow\b))"


def _may_mean_an_approval(tx: Tx, message: Inbound) -> bool:
    quoted = addressing.quoted_card(tx, message)
    return quoted.status == ApprovalStatus.APPROVED if quoted else bool(cards.approved(tx))


def _may_mean_to_stop_it(tx: Tx, message: Inbound) -> bool:
    """Unless it quotes a card of another kind, which it would be an answer to."""
    quoted = addressing.quoted_request(tx, message)
    return (quoted is None or quoted.is_merge) and _may_mean_an_approval(tx, message)


async def say_it_stands(exchange: Exchange) -> None:
    standing = await exchange.services.db.read(cards.approved)
    raise addressing.still_stands(exchange.message, standing)


COMMANDS = [
    Command(
        Phrase(rf"{_BEFORE}(?:{_STOP}){PULL}{_AFTER}(?:[:,][^?吗]{{1,200}})?"),
        withdraw,
        Role.OWNER,
        when=_may_mean_an_approval,
        holds_merges=True,
        chat_for_others=True,
    ),
    Command(
        Phrase(
            rf"(?:/(?:reject|unapprove)|拒绝\s*合并|{_NO_QUESTION}.{{0,60}}?(?:{_STOP})).{{0,200}}"
        ),
        say_it_stands,
        Role.OWNER,
        when=lambda tx, _message: bool(cards.approved(tx)),
        chat_for_others=True,
    ),
    Command(
        Phrase(rf"{_BEFORE}(?:{_BARE}){_AFTER}"),
        say_it_stands,
        Role.OWNER,
        when=_may_mean_to_stop_it,
        chat_for_others=True,
    ),
]
