"""Messages that code answers, with no model. Each module lists its `COMMANDS`."""

import re

from gugabobo.chat.commands import (
    approvals,
    basics,
    dashboard,
    drafts,
    linking,
    memory,
    near_misses,
    projects,
    remembering,
    reminders,
    second_thoughts,
    work,
)
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase, after_wake_word, narrow
from gugabobo.db import Tx
from gugabobo.messaging import Inbound, Outbound
from gugabobo.people.accounts import actor_for
from gugabobo.services import Services

COMMANDS: list[Command] = [
    *approvals.COMMANDS,
    *work.COMMANDS,
    *projects.COMMANDS,
    *remembering.COMMANDS,
    *memory.COMMANDS,
    *drafts.COMMANDS,
    *reminders.COMMANDS,
    *linking.COMMANDS,
    *dashboard.COMMANDS,
    *basics.COMMANDS,
    *second_thoughts.COMMANDS,
    *near_misses.COMMANDS,  # after the commands that they are near to
]


async def _show_help(exchange: Exchange) -> None:
    text, allowed = exchange.services.text, exchange.actor.may
    lines = [text(each.help) for each in COMMANDS if each.help and allowed(each.role)]
    opening = text("chat.help")
    if channel := exchange.channel:
        if channel.wake_words:
            opening = text("chat.help_with_wake_words", words=" / ".join(channel.wake_words))
        lines += [channel.own_help.get(name, name) for name in channel.own_commands]
    await exchange.reply("\n".join([opening, *(f"• {line}" for line in lines)]))


COMMANDS.append(Command(Phrase("/help|/?帮助"), _show_help))


def find(tx: Tx, services: Services, message: Inbound) -> tuple[Command, dict[str, str]] | None:
    """The command and its arguments. Words that are not the sender's own are never a command."""
    if not message.original:
        return None
    text, own = _words(services, message), list[Command]()
    channel = services.channels.get(message.address.platform)
    if channel and narrow(text).lstrip().startswith("/"):
        own = [_fixed(name, answer) for name, answer in channel.own_commands.items()]
    for command in (*COMMANDS, *own):
        groups = command.phrase.match(text)
        if groups is not None and _applies(tx, services, command, message):
            return command, groups
    return None


def may_stop_a_merge(services: Services, message: Inbound) -> bool:
    """Whatever stands now, as the approval that it takes back may be in the queue before it."""
    text, stopping = _words(services, message), (each for each in COMMANDS if each.holds_merges)
    return message.original and any(each.phrase.match(text) is not None for each in stopping)


def _words(services: Services, message: Inbound) -> str:
    channel = services.channels.get(message.address.platform)
    return (channel and after_wake_word(message.text, channel.wake_words)) or message.text


def _applies(tx: Tx, services: Services, command: Command, message: Inbound) -> bool:
    if command.chat_for_others:
        sender = actor_for(tx, services.settings, message.address.platform, message.user_id)
        if not sender.may(command.role):
            return False
    return command.when(tx, message)


def _fixed(name: str, answer: Outbound) -> Command:
    return Command(Phrase(re.escape(name)), lambda exchange: exchange.reply(answer))


async def run(exchange: Exchange, command: Command, groups: dict[str, str]) -> None:
    exchange.actor.require(command.role)
    await command.run(exchange, **groups)
