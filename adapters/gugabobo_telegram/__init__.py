"""The Telegram channel. aiogram takes seconds to import, so only `client` does, on first need."""

from gugabobo.config import Settings
from gugabobo.messaging import Channel


def create(settings: Settings) -> Channel | None:
    if not settings.telegram_bot_token.get_secret_value():
        return None
    from gugabobo_telegram.channel import Telegram

    return Telegram(settings)
