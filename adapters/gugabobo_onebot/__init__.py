"""QQ, through NapCat or another implementation of OneBot v11."""

from gugabobo.config import Settings
from gugabobo.messaging import Channel


def create(settings: Settings) -> Channel | None:
    if not settings.napcat_access_token.get_secret_value():
        return None
    from gugabobo_onebot.channel import OneBot

    return OneBot(settings)
