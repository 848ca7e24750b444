"""Steering the bot's own pull requests from chat."""

from gugabobo.chat import addressing
from gugabobo.chat.commands.approvals import REFERENCE
from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.errors import Refusal
from gugabobo.people import Role
from gugabobo.tasks.fix import revisions

NAMED = rf"(?=[^\s#]*(?:#|/pull/))(?P<pull>{REFERENCE})(?![0-9])\s*"
"""Never a bare number, with which an instruction may well begin."""
WHAT = r"(?P<instruction>.*)"


async def revise(exchange: Exchange, instruction: str, pull: str | None = None) -> None:
    if not (instruction := instruction.strip()):
        raise Refusal("fixes.revise_what")
    instruction = exchange.message.with_links(instruction)
    row, settings = await addressing.pull_meant(exchange, pull), exchange.services.settings
    await exchange.finish(
        lambda tx: revisions.revise(tx, settings, exchange.actor, row.id, instruction)
    )


COMMANDS = [
    Command(
        Phrase(rf"/revise(?![a-z0-9@_])\s*(?:{NAMED})?:?{WHAT}"),
        revise,
        Role.OWNER,
        "fixes.help",
        holds_merges=True,
    ),
    Command(Phrase(rf"改一下\s*{NAMED}:{WHAT}"), revise, Role.OWNER, holds_merges=True),
    # With no card quoted, this is how anyone asks for another go at a poem.
    Command(
        Phrase(rf"改一下(?:\s*[:,]|\s|$){WHAT}"),
        revise,
        Role.OWNER,
        when=lambda tx, message: addressing.quoted_card(tx, message) is not None,
        holds_merges=True,
    ),
]
