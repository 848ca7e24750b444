from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase
from gugabobo.chat.reminders import requests, store, zones
from gugabobo.db import Tx


async def show(exchange: Exchange) -> None:
    await exchange.finish(lambda tx: requests.listing(tx, exchange))


async def cancel(exchange: Exchange, number: str = "") -> None:
    def work(tx: Tx) -> str:
        text = exchange.services.text
        if not number:
            return f"{requests.listing(tx, exchange)}\n{text('reminders.which')}"
        reminder = store.cancel(tx, exchange.actor, exchange.message.address, int(number))
        return text("reminders.cancelled", id=reminder.id, text=reminder.text)

    await exchange.finish(work)


async def timezone(exchange: Exchange, name: str = "") -> None:
    def work(tx: Tx) -> str:
        if name:
            return requests.change_zone(tx, exchange, zones.named(name))
        services = exchange.services
        zone = zones.zone_of(tx, services.settings, exchange.actor.person_id)
        return requests.local_time(services.text, tx.now, zone)

    await exchange.finish(work)


COMMANDS = [
    Command(Phrase("/reminders|我的提醒|提醒列表"), show, help="reminders.help_list"),
    Command(
        Phrase(r"(?:/unremind|取消提醒)(?:[\s:]*+#?\s*+(?P<number>[0-9]{1,18}))?"),
        cancel,
        help="reminders.help_cancel",
    ),
    Command(
        Phrase(r"(?:/timezone(?=\s|$)|设置时区(?=[\s:a-z]|$))(?:[\s:]*(?P<name>\S.{0,60}?))?"),
        timezone,
        help="reminders.help_zone",
    ),
]
