"""The Telegram channel. aiogram takes seconds to import, so only `client` does, on first need."""

from typing import TYPE_CHECKING

from gugabobo.config.platforms import Platform
from gugabobo_telegram.settings import TelegramSettings

if TYPE_CHECKING:
    from gugabobo.messaging import Channel


def create(settings: TelegramSettings) -> "Channel":
    from gugabobo_telegram.channel import Telegram

    return Telegram(settings)


PLATFORM = Platform(
    settings=TelegramSettings,
    create=create,
    credential="telegram_bot_token",
    rescue=("telegram_proxy",),
    user_id="[0-9]{1,20}",
    group_id="-?[0-9]{1,20}",
    recipients="a user id, a group id or an @channel",
)
