"""`/memories`, `/forget` and `/new`. None is written into the history."""

import re

from gugabobo.chat.commands.command import Command
from gugabobo.chat.commands.remembering import LONGEST_LISTED, NOT_A_QUESTION, ONLY_POINTS
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.memory import history, memories, terms
from gugabobo.chat.memory.tables import Memory
from gugabobo.chat.memory.transcript import excerpt
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people import Role

LISTED = 30
_APART = r"(?:\s++|(?<=:))"
_FORGET = "(?:请|帮我|请帮我)?(?:忘记|忘掉|删[除掉])"
_NUMBER = r"\s*+#?\s*+(?P<number>[0-9]{1,18}(?>(?:[\s,、和#]++[0-9]{1,18})*))"


def _require_say_here(exchange: Exchange) -> None:
    """Anyone may manage their private chat, but what a group shares takes trust."""
    if exchange.message.address.is_group:
        exchange.actor.require(Role.TRUSTED)


def _lines(exchange: Exchange, found: list[Memory]) -> str:
    text = exchange.services.text
    lines = [
        text(
            "memory.item_global" if memory.subject == memories.GLOBAL else "memory.item",
            id=memory.id,
            content=excerpt(memory.content, LONGEST_LISTED),
        )
        for memory in found[:LISTED]
    ]
    if len(found) > LISTED:
        lines.append(text("memory.more", count=len(found) - LISTED))
    return "\n".join(lines)


async def show(exchange: Exchange, words: str = "") -> None:
    text, conversation = exchange.services.text, exchange.conversation

    own_only = not exchange.actor.may(Role.OWNER)

    def listing(tx: Tx) -> str:
        if words:
            found = memories.search(tx, conversation, words, LISTED, own_only=own_only)
        else:
            found = memories.recent(tx, conversation)
            found += [] if own_only else memories.recent(tx, memories.GLOBAL)
        return text("memory.list", items=_lines(exchange, found)) if found else text("memory.none")

    await exchange.reply(await exchange.services.db.read(listing))


async def forget(
    exchange: Exchange, number: str = "", everything: str = "", count: str = "", words: str = ""
) -> None:
    _require_say_here(exchange)
    if not (number or everything or words) or ONLY_POINTS.match(words) is not None:
        raise Refusal("memory.forget_usage")
    text, conversation = exchange.services.text, exchange.conversation

    def chosen(tx: Tx) -> list[int]:
        if number:
            return list(dict.fromkeys(map(int, re.findall(r"\d+", number))))
        own = memories.recent(tx, conversation)
        found = [memory for memory in own if terms.holds(memory.content, words)]
        if not found:
            raise Refusal("memory.no_match" if own else "memory.none")
        if words and len(found) > 1:
            raise Refusal("memory.forget_which", items=_lines(exchange, found))
        if everything and int(count or 0) != len(found):
            raise Refusal("memory.forget_all", count=len(found), how=exchange.how_to_reply)
        return [memory.id for memory in found]

    def drop(tx: Tx) -> str:
        gone = [memories.remove(tx, exchange.actor, one, within=conversation) for one in chosen(tx)]
        return text("memory.forgotten", items=_lines(exchange, gone))

    await exchange.finish(drop)


async def start_afresh(exchange: Exchange) -> None:
    _require_say_here(exchange)

    def restart(tx: Tx) -> str:
        history.start_afresh(tx, exchange.actor, exchange.conversation)
        return exchange.services.text("memory.afresh")

    await exchange.finish(restart)


COMMANDS = [
    Command(
        Phrase(r"/memories(?:\s++(?P<words>.*\w))?\W*+|我的记忆|记忆列表"),
        show,
        help="memory.help_memories",
    ),
    Command(
        Phrase(
            rf"(?:/forget|{NOT_A_QUESTION}{_FORGET}记忆:?)"
            rf"(?:{_NUMBER}|{_APART}(?P<everything>all|everything|全部|所有)(?:\s*+(?P<count>[0-9]{{1,9}}))?"
            rf"|{_APART}(?P<words>.*\w)\W*+)?"
        ),
        forget,
        help="memory.help_forget",
    ),
    # With words, as in 忘掉他吧, these verbs are ordinary talk.
    Command(Phrase(rf"忘[记掉](?=[\s#]){_NUMBER}"), forget),
    Command(Phrase(r"/new"), start_afresh, help="memory.help_new"),
]
