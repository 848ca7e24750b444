import re

from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.linking import codes, links, sending
from gugabobo.chat.phrases import Phrase
from gugabobo.config import Settings
from gugabobo.errors import Refusal

_CODE = re.escape(codes.MASK)


def _in_private(exchange: Exchange) -> Settings:
    if exchange.message.address.is_group or exchange.actor.person_id is None:
        raise Refusal("link.private_only")
    return exchange.services.settings


async def ask_for_code(exchange: Exchange) -> None:
    _in_private(exchange)
    await exchange.finish(lambda tx: sending.request_code(tx, exchange.message.address))


async def enter_code(exchange: Exchange) -> None:
    settings, code_hash = _in_private(exchange), exchange.job.args.get("code_hash", "")
    await exchange.finish(lambda tx: links.redeem(tx, settings, exchange.actor, code_hash))


async def ask_for_the_line(exchange: Exchange) -> None:
    """A phone copies a whole message. A code among other words is never redeemed."""
    _in_private(exchange)
    raise Refusal("link.only_the_line")


async def decide(exchange: Exchange, agree: str = "") -> None:
    settings = _in_private(exchange)
    await exchange.finish(lambda tx: links.decide(tx, settings, exchange.actor, agree=bool(agree)))


async def unlink(exchange: Exchange) -> None:
    settings = _in_private(exchange)
    await exchange.finish(lambda tx: links.unlink(tx, settings, exchange.actor))


COMMANDS = [
    Command(Phrase(codes.COMMAND), ask_for_code, help="link.help"),
    Command(Phrase(r"(?P<agree>确认绑定|/link\s+confirm)|取消绑定|/link\s+cancel"), decide),
    Command(
        Phrase(rf"(?:{codes.COMMAND}[\s:]*)?{_CODE}|{codes.COMMAND}[\s:]++[!-~]++"), enter_code
    ),
    Command(Phrase(rf".{{0,200}}{codes.COMMAND}[\s:]*+{_CODE}.{{0,200}}"), ask_for_the_line),
    Command(Phrase("解除绑定|解绑[账帐]号|/unlink"), unlink, help="link.help_unlink"),
]
