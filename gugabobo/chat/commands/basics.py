from gugabobo.chat.commands.command import Command
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import Phrase


async def greet(exchange: Exchange) -> None:
    await exchange.reply(exchange.services.text("chat.greeting"))


COMMANDS = [Command(Phrase(r"/start(?:\s.*)?|/help"), greet)]
