"""QQ, through NapCat or another implementation of OneBot v11."""

from typing import TYPE_CHECKING

from gugabobo.config.platforms import Platform
from gugabobo_onebot.settings import QQSettings

if TYPE_CHECKING:
    from gugabobo.messaging import Channel


def create(settings: QQSettings) -> "Channel":
    from gugabobo_onebot.channel import OneBot

    return OneBot(settings)


PLATFORM = Platform(
    settings=QQSettings,
    create=create,
    credential="napcat_access_token",
    rescue=("napcat_api_url",),
    calls_us=True,
    user_id="[0-9]{1,20}",
    group_id="[0-9]{1,20}",
    recipients="a QQ number or a group number",
)
