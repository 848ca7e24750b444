"""Whether the bot may do its work on GitHub at all."""

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import switches


def paused(tx: Tx, settings: Settings) -> bool:
    return settings.disabled or switches.is_off(tx, switches.MAINTENANCE)


def require_running(tx: Tx, settings: Settings) -> None:
    if paused(tx, settings):
        raise Refusal("tasks.paused")
