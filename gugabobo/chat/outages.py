"""When one channel goes offline, owners hear of it on the others, and again when it is back."""

import asyncio
import logging

from gugabobo.db import Tx
from gugabobo.jobs import switches
from gugabobo.messaging import Address, Channel, Outbound, outbox
from gugabobo.people.accounts import owner_accounts
from gugabobo.services import Services

log = logging.getLogger(__name__)
STEADY_LOOKS = 6


async def watch(services: Services, channel: Channel) -> None:
    """For the process that runs the channel. A state counts once it lasts, so blips pass unsaid."""
    reported: bool | None = None
    was_online, looks = True, 0
    while True:
        await asyncio.sleep(services.settings.channel_offline_seconds / STEADY_LOOKS)
        online = (problem := channel.problem()) is None
        was_online, looks = online, looks + 1 if online == was_online else 0
        if looks >= STEADY_LOOKS and online != reported:
            try:
                await services.db.write(_report, services, channel.name, problem)
                reported = online
            except Exception as error:
                log.error("Cannot record the state of %s: %s", channel.name, error)


def _report(tx: Tx, services: Services, name: str, problem: str | None) -> None:
    """The database knows what was last said, so a restart does not say it again."""
    switch = switches.of_channel(name)
    if switches.is_off(tx, switch) == (problem is not None):
        return
    switches.turn(tx, switch, on=problem is None)
    key = "chat.channel_back" if problem is None else "chat.channel_offline"
    notice = Outbound(text=services.redact(services.text(key, channel=name, problem=problem)))
    for platform, user_id in owner_accounts(tx, services.settings):
        if platform != name and platform in services.channels:
            outbox.send(tx, Address(platform=platform, chat_id=user_id), notice, topic=switch)
