"""Messages that code answers, with no model. Each module lists its `COMMANDS`."""

from gugabobo.chat.commands import approvals, basics, drafts, memory, reminders, work
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import after_wake_word

COMMANDS: list[Command] = [
    *approvals.COMMANDS,
    *work.COMMANDS,
    *memory.COMMANDS,
    *drafts.COMMANDS,
    *reminders.COMMANDS,
    *basics.COMMANDS,
]


async def run(exchange: Exchange) -> bool:
    """Whether the message was a command. Words that are not the sender's own never are."""
    if not exchange.message.original:
        return False
    text = exchange.message.text
    if exchange.channel:
        text = after_wake_word(text, exchange.channel.wake_words) or text
    for command in COMMANDS:
        if (groups := command.phrase.match(text)) is not None:
            exchange.actor.require(command.role)
            await command.run(exchange, **groups)
            return True
    return False
