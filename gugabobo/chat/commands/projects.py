"""An owner hands over an issue, or pauses maintenance."""

from datetime import timedelta
from functools import partial

from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase, unnamed
from gugabobo.db import Tx
from gugabobo.messaging import Outbound, outbox
from gugabobo.people import Role
from gugabobo.tasks.projects import naming

LASTS = timedelta(minutes=10)
ITEM = f"(?P<item>{unnamed(naming.ITEM)})"


async def fix(exchange: Exchange, item: str, agent: str | None = None) -> None:
    from gugabobo.policy import current
    from gugabobo.tasks.projects import control
    from gugabobo.tasks.projects.picking import cards

    exchange.require_private()
    policy = current(services := exchange.services)
    plan = await control.plan_item(services, policy, exchange.actor, item, agent)

    def ask(tx: Tx) -> Outbound | None:
        control.check_free(tx, services, plan)
        approval, card = cards.request(tx, services, policy, plan, LASTS)
        if not exchange.channel:
            return card
        outbox.send(tx, exchange.message.address, card, topic=approval.topic)
        return None

    await exchange.finish(ask)


async def switch(exchange: Exchange, *, paused: bool) -> None:
    from gugabobo.tasks.projects import control

    await exchange.finish(
        lambda tx: control.set_paused(tx, exchange.services, exchange.actor, paused=paused)
    )


COMMANDS = [
    Command(
        Phrase(rf"(?:/?fix\s+|修复\s*|修一下\s*){ITEM}(?:\s+(?:with\s+|用\s*)(?P<agent>[\w-]+))?"),
        fix,
        Role.OWNER,
        "projects.help_fix",
    ),
    Command(
        Phrase("/pause|暂停维护"),
        partial(switch, paused=True),
        Role.OWNER,
        "projects.help_pause",
        holds_merges=True,
    ),
    Command(Phrase("/resume|恢复维护"), partial(switch, paused=False), Role.OWNER),
]
