"""The audit log. An entry is written in the transaction of the action itself."""

from gugabobo.db import Tx
from gugabobo.people.roles import Actor
from gugabobo.people.tables import AuditEntry


def audit(tx: Tx, actor: Actor, action: str, target: str, **detail: object) -> None:
    tx.add(AuditEntry(actor=actor.label, action=action, target=target, detail=detail))
