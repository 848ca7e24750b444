"""`记住…`, `/memories`, `/forget` and `/new`. None is written into the history."""

import re

from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.memory import history, memories
from gugabobo.chat.memory.tables import Memory
from gugabobo.chat.memory.terms import fold
from gugabobo.chat.memory.transcript import excerpt
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people import Role

LISTED = 30
LONGEST_LISTED = 200
_THEN = r"[\s:,、]*+"
_NOT_A_QUESTION = r"(?!.*(?:[?吗]|了没有?)[\s.!~。…]{0,9}$)"
# Where it may be the start of 一下班 or 一下雨, it stays: a spare word costs less than a lost one.
_SOFTENER = r"(?>一下(?![雨雪]|班(?![长级主])|课(?![程本表])|午(?![饭餐休]))|)"
# In doubt it is chat, where the model names the command: a wrong memory would stay.
_NO_SMALL_TALK = r"(?!了(?!解)|[没啦吧哦]|什么|[啊呀]\W{0,9}$)(?>[啊呀](?=[\s,:!])[\s!]*|)"
# Not 帮我记下…, which may go on 下周五, nor 别忘了…, which is as often small talk.
_CHINESE = (
    rf"(?:请你?|麻烦你?|你要)?(?:(?:帮我)?记住{_SOFTENER}|(?:帮我记一下|记一下(?=\s*:))(?!.*提醒))"
    + _NO_SMALL_TALK
)
_APART = r"(?:\s++|(?<=:))"
_FORGET = "(?:请|帮我|请帮我)?(?:忘记|忘掉|删[除掉])"
_NUMBER = r"\s*+#?\s*+(?P<number>[0-9]{1,18}(?>(?:[\s,、和#]++[0-9]{1,18})*))"
# Atomic, not possessive: early releases of Python 3.11 keep part of a possessive group that fails.
_THAT = r"(?>\s+(?:that\b|this(?=\s*:))|)"
# "Remember when…" and its like are reminiscence, with or without a question mark.
_ENGLISH = (
    r"(?:please,?\s+)?remember(?=[\s:,\u4e00-\u9fff])"
    r"(?!\s+(?:when|what|how|who|where|why|which|me|us|back|th(?:e|at)\s+(?:time|day|night))\b)"
    + _THAT
)
# Nobody says 全局记住 in passing, so only what has no content is left to the chat.
_NO_REMARK = (
    r"(?!了(?!解)|(?!:)[了没有什么啊呀啦吧哦呢嘛亲谢\W]{0,20}$)(?>[啊呀啦吧哦](?=[\s,:!])[\s!]*|)"
)
_GLOBALLY = rf"(?:全局记住{_SOFTENER}{_NO_REMARK}|(?:please,?\s+)?remember\s+globally\b{_THAT})"
_CONTENT = r"(?P<content>(?=.*\w).+)"
_ONLY_POINTS = Phrase(
    "(?:[这那](?:个|些|条|点|一点|句话?|件事)?|[它你我]|this|that|it)[了吧哦啊呀]?"
)
_FIRST_PERSON = re.compile(r"[我俺](?!们|們)|\b(?:I|me|my|mine)\b", re.IGNORECASE | re.ASCII)
"""In a group, such a memory needs its speaker's name, as a message there has."""
_POLITE_CONTENT = (
    r"(?P<content>\w.*[^\s,])[\s,]\s?(?:好吗|好不好|好么|可以吗|行吗|ok|okay|please)\s?\?\s*+"
)


def _require_say_here(exchange: Exchange) -> None:
    """Anyone may manage their private chat, but what a group shares takes trust."""
    if exchange.message.address.is_group:
        exchange.actor.require(Role.TRUSTED)


async def remember(exchange: Exchange, content: str = "", everywhere: str = "") -> None:
    services = exchange.services
    if _ONLY_POINTS.match(content) is not None:
        raise Refusal("memory.say_what")
    message = exchange.message
    content = message.with_links(content)
    if message.address.is_group and _FIRST_PERSON.search(content):
        content = f"{message.user_name or message.user_id}: {content}"
    subject = memories.GLOBAL if everywhere else exchange.conversation

    def keep(tx: Tx) -> str:
        memory = memories.add(tx, services.settings, exchange.actor, subject, content)
        key = "memory.kept_everywhere" if everywhere else "memory.kept"
        return services.text(key, id=memory.id, content=excerpt(memory.content, LONGEST_LISTED))

    await exchange.finish(keep)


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
    if not (number or everything or words):
        raise Refusal("memory.forget_usage")
    text, conversation = exchange.services.text, exchange.conversation

    def chosen(tx: Tx) -> list[int]:
        if number:
            return list(dict.fromkeys(map(int, re.findall(r"\d+", number))))
        own = memories.recent(tx, conversation)
        found = [memory for memory in own if fold(words) in fold(memory.content)]
        if not found:
            raise Refusal("memory.none")
        if words and len(found) > 1:
            raise Refusal("memory.forget_which", items=_lines(exchange, found))
        if everything and int(count or 0) != len(found):
            raise Refusal("memory.forget_all", count=len(found))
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
    Command(Phrase(r"/remember|/?remember\s+globally"), remember, Role.TRUSTED),
    Command(
        Phrase(
            rf"(?P<everywhere>/remember\s+globally\b|{_NOT_A_QUESTION}{_GLOBALLY}){_THEN}{_CONTENT}"
        ),
        remember,
        Role.OWNER,
        "memory.help_everywhere",
    ),
    Command(Phrase(rf"(?P<everywhere>{_GLOBALLY}){_THEN}{_POLITE_CONTENT}"), remember, Role.OWNER),
    Command(
        Phrase(rf"(?:/remember\b|{_NOT_A_QUESTION}(?:{_CHINESE}|{_ENGLISH})){_THEN}{_CONTENT}"),
        remember,
        Role.TRUSTED,
        "memory.help_remember",
    ),
    Command(
        Phrase(rf"(?:{_CHINESE}|{_ENGLISH}){_THEN}{_POLITE_CONTENT}"),
        remember,
        Role.TRUSTED,
    ),
    Command(
        Phrase(r"/memories(?:\s++(?P<words>.*\w))?\W*+|我的记忆|记忆列表"),
        show,
        help="memory.help_memories",
    ),
    Command(
        Phrase(
            rf"(?:/forget|{_NOT_A_QUESTION}{_FORGET}记忆:?)"
            rf"(?:{_NUMBER}|{_APART}(?P<everything>all|全部|所有)(?:\s*+(?P<count>[0-9]{{1,9}}))?"
            rf"|{_APART}(?P<words>.*\w)\W*+)?"
        ),
        forget,
        help="memory.help_forget",
    ),
    # With words, as in 忘掉他吧, these verbs are ordinary talk.
    Command(Phrase(rf"忘[记掉](?=[\s#]){_NUMBER}"), forget),
    Command(Phrase(r"/new"), start_afresh, help="memory.help_new"),
]
