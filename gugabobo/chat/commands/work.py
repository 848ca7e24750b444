"""Steering the bot's own pull requests from chat."""

from gugabobo.chat import addressing
from gugabobo.chat.commands.command import Command, NotACommand
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.people import Role
from gugabobo.tasks.fix import revisions

NAMED = r"(?:(?P<pull>(?:[a-z0-9_-]+/[a-z0-9_.-]+)?#[0-9]{1,9})\s*)?"


async def revise(exchange: Exchange, instruction: str, pull: str | None = None) -> None:
    row, settings = await addressing.pull_meant(exchange, pull), exchange.services.settings
    await exchange.finish(
        lambda tx: revisions.revise(tx, settings, exchange.actor, row.id, instruction)
    )


async def revise_or_chat(exchange: Exchange, instruction: str, pull: str | None = None) -> None:
    """`改一下：…` is also how anyone asks for another go at a poem."""
    if pull or await exchange.services.db.read(addressing.quoted_card, exchange):
        exchange.actor.require(Role.OWNER)
        return await revise(exchange, instruction, pull)
    raise NotACommand


COMMANDS = [
    Command(
        Phrase(rf"/revise\s+{NAMED}:?\s*(?P<instruction>\S.*)"), revise, Role.OWNER, "fixes.help"
    ),
    Command(Phrase(rf"改一下\s*{NAMED}:\s*(?P<instruction>\S.*)"), revise_or_chat),
]
