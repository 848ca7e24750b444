from typing import Annotated

import typer

from gugabobo.cli import serve
from gugabobo.cli.support import command, say
from gugabobo.errors import Refusal
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@command
async def poll(
    services: Services,
    send: Annotated[bool, typer.Option("--send", help="Send the replies.")] = False,
) -> None:
    """Fetch messages from Telegram and answer them, with no public address or HTTP server."""
    sending = send or getattr(services.settings, "telegram_reply_enabled", None) is True
    services.source.override(telegram_reply_enabled=str(sending), telegram_webhook_secret="")
    if (channel := services.channels.get("telegram")) is None:
        raise Refusal("telegram.no_token")
    if not sending:
        say(services.text("telegram.not_sending"))
    await serve.run(services, serve.CHAT_QUEUES, serve.CHAT_QUEUES, channels=[channel])
