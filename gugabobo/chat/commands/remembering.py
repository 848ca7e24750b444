"""`记住…` and its like. Only `/remember` is certain; the other phrases are guesses."""

import re

from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.memory import memories
from gugabobo.chat.memory.transcript import excerpt
from gugabobo.chat.phrases import Phrase
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people import Role

LONGEST_LISTED = 200
_THEN = r"[\s:,、]*+"
NOT_A_QUESTION = r"(?!.*(?:[?吗]|了没有?)[\s.!~。…]{0,9}$)"
# Where it may be the start of 一下班 or 一下雨, it stays: a spare word costs less than a lost one.
_SOFTENER = r"(?>一下(?![雨雪]|班(?![长级主])|课(?![程本表])|午(?![饭餐休]))|)"
# In doubt it is chat, where the model names the command: a wrong memory would stay.
_NO_SMALL_TALK = r"(?!了(?!解)|[没啦吧哦]|什么|[啊呀]\W{0,9}$)(?>[啊呀](?=[\s,:!])[\s!]*|)"
# Not 帮我记下…, which may go on 下周五, nor 别忘了…, which is as often small talk.
_CHINESE = (
    rf"(?:请你?|麻烦你?|你要)?(?:(?:帮我)?记住{_SOFTENER}|(?:帮我记一下|记一下(?=\s*:))(?!.*提醒))"
    + _NO_SMALL_TALK
)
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
ONLY_POINTS = Phrase(
    "(?:[这那](?:个|些|条|点|一点|句话?|件事)?|[它你我]|this|that|it)[了吧哦啊呀]?"
)
_FIRST_PERSON = re.compile(r"[我俺](?!们|們)|\b(?:I|me|my|mine)\b", re.IGNORECASE | re.ASCII)
"""In a group, such a memory needs its speaker's name, as a message there has."""
_POLITE_CONTENT = (
    r"(?P<content>\w.*[^\s,])[\s,]\s?(?:好吗|好不好|好么|可以吗|行吗|ok|okay|please)\s?\?\s*+"
)


async def remember(exchange: Exchange, content: str = "", everywhere: str = "") -> None:
    services = exchange.services
    if ONLY_POINTS.match(content) is not None:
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


COMMANDS = [
    Command(Phrase(r"/remember|/?remember\s+globally"), remember, Role.TRUSTED),
    Command(
        Phrase(
            rf"(?P<everywhere>/remember\s+globally\b|{NOT_A_QUESTION}{_GLOBALLY}){_THEN}{_CONTENT}"
        ),
        remember,
        Role.OWNER,
        "memory.help_everywhere",
    ),
    Command(Phrase(rf"(?P<everywhere>{_GLOBALLY}){_THEN}{_POLITE_CONTENT}"), remember, Role.OWNER),
    Command(
        Phrase(rf"(?:/remember\b|{NOT_A_QUESTION}(?:{_CHINESE}|{_ENGLISH})){_THEN}{_CONTENT}"),
        remember,
        Role.TRUSTED,
        "memory.help_remember",
    ),
    Command(
        Phrase(rf"(?:{_CHINESE}|{_ENGLISH}){_THEN}{_POLITE_CONTENT}"),
        remember,
        Role.TRUSTED,
    ),
]
