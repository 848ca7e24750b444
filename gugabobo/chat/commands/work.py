"""Steering the bot's own pull requests from chat."""

from gugabobo.chat import addressing
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.people import Role
from gugabobo.tasks.fix import revisions

NAMED = r"(?P<pull>(?:[a-z0-9_-]+/[a-z0-9_.-]+)?#[0-9]{1,9})\s*"
WHAT = r"\s*(?P<instruction>\S.*)"


async def revise(exchange: Exchange, instruction: str, pull: str | None = None) -> None:
    row, settings = await addressing.pull_meant(exchange, pull), exchange.services.settings
    await exchange.finish(
        lambda tx: revisions.revise(tx, settings, exchange.actor, row.id, instruction)
    )


COMMANDS = [
    Command(Phrase(rf"/revise\s+(?:{NAMED})?:?{WHAT}"), revise, Role.OWNER, "fixes.help"),
    Command(Phrase(rf"改一下\s*{NAMED}:{WHAT}"), revise, Role.OWNER),
    # With no card quoted, this is how anyone asks for another go at a poem.
    Command(
        Phrase(rf"改一下\s*:{WHAT}"),
        revise,
        Role.OWNER,
        when=lambda tx, message: addressing.quoted_card(tx, message) is not None,
    ),
]
