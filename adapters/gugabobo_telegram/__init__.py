from gugabobo.config import Settings
from gugabobo.messaging import Channel


def create(settings: Settings) -> Channel | None:
    return None
