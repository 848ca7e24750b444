"""Stop and start, in the database so that it holds for every process and across restarts."""

from sqlalchemy import bindparam, select

from gugabobo.db import Tx
from gugabobo.jobs.tables import Switch

MAINTENANCE = "maintenance"
SCHEDULER = "scheduler"
QUEUE_PREFIX = "queue:"
_names = Switch.__table__.c.name
_OFF = select(_names).where(_names == bindparam("name"))


def of_queue(queue: str) -> str:
    """While this switch is off, no worker takes a job from the queue."""
    return QUEUE_PREFIX + queue


def of_channel(platform: str) -> str:
    """This switch is off while the channel is known to be offline."""
    return f"channel:{platform}"


def is_off(tx: Tx, name: str) -> bool:
    tx.flush()
    return tx.connection().scalar(_OFF, {"name": name}) is not None


def turn(tx: Tx, name: str, *, on: bool) -> None:
    row = tx.get(Switch, name)
    if on and row:
        tx.delete(row)
    elif not on and not row:
        tx.add(Switch(name=name))
