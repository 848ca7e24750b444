from typing import Annotated

import typer

from gugabobo.cli import serve
from gugabobo.cli.support import command
from gugabobo.cli.terminal import say
from gugabobo.errors import Refusal
from gugabobo.services import Services

app = typer.Typer()


@app.command()
@command
async def poll(
    services: Services,
    send: Annotated[bool, typer.Option("--send")] = False,
) -> None:
    sending = send or getattr(services.settings, "telegram_reply_enabled", None) is True
    services.source.override(telegram_reply_enabled=str(sending), telegram_webhook_secret="")
    if (channel := services.channels.get("telegram")) is None:
        raise Refusal("telegram.no_token")
    if not sending:
        say(services.text("telegram.not_sending"))
    await serve.run(services, serve.CHAT_QUEUES, serve.CHAT_QUEUES, channels=[channel])
