"""Whether the bot may do its work on GitHub at all."""

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.jobs import switches

LOOK_AGAIN_SECONDS = 30


def paused(tx: Tx, settings: Settings) -> bool:
    return settings.disabled or switches.is_off(tx, switches.MAINTENANCE)


def require_running(tx: Tx, settings: Settings) -> None:
    if paused(tx, settings):
        raise Refusal("tasks.paused")


def wait_while_paused(tx: Tx, settings: Settings) -> None:
    """For a job that was queued before the pause."""
    if paused(tx, settings):
        raise Later(LOOK_AGAIN_SECONDS, "maintenance is paused")
