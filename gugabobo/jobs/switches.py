"""Stop and start, in the database so that it holds for every process and across restarts."""

from gugabobo.db import Tx
from gugabobo.jobs.tables import Switch

MAINTENANCE = "maintenance"


def is_off(tx: Tx, name: str) -> bool:
    return tx.get(Switch, name) is not None


def turn(tx: Tx, name: str, *, on: bool) -> None:
    row = tx.get(Switch, name)
    if on and row:
        tx.delete(row)
    elif not on and not row:
        tx.add(Switch(name=name))
