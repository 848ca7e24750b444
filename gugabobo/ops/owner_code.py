"""The one-time code with which the first owner makes themself known."""

import time
from contextlib import suppress
from pathlib import Path

from gugabobo.chat.linking import codes
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.messaging import Event, Inbound, Outbound, outbox
from gugabobo.ops import settings_file
from gugabobo.people import Actor, Role
from gugabobo.services import Services

HOURS = 24


def _path(settings: Settings) -> Path:
    return settings.data_dir / "owner-code"


def issue(settings: Settings) -> str:
    """Replaces any earlier code. Only its hash is kept."""
    _path(settings).write_text(codes.digest(code := codes.new()))
    return code


def _awaited(settings: Settings) -> str | None:
    with suppress(FileNotFoundError):
        if time.time() - (path := _path(settings)).stat().st_mtime < HOURS * 3600:
            return path.read_text()
    return None


async def takes(services: Services, event: Event) -> bool:
    """Whether the event was the code, and has been answered."""
    return bool(
        isinstance(event, Inbound)
        and (given := codes.take_out(event.text)[1])
        and _awaited(services.settings) in given
        and await services.db.write(_redeem, services, event, given)
    )


def _redeem(tx: Tx, services: Services, message: Inbound, given: list[str]) -> bool:
    settings, where = services.settings, message.address
    if _awaited(settings) not in given:
        return False
    if where.is_group or not message.original:
        _path(settings).unlink()  # Others have seen it.
        return False
    field = f"owner_{where.platform}_ids"
    owners = dict.fromkeys((*getattr(settings, field), message.user_id))
    claimant = Actor(where.platform, message.user_id, Role.OWNER)
    try:
        settings_file.change(tx, services, claimant, {field: list(owners)})
    except Refusal as refusal:
        answer = refusal.render(services.text)
    else:
        _path(settings).unlink()
        answer = services.text("setup.claimed")
    outbox.send(tx, where, Outbound(text=answer))
    return True
