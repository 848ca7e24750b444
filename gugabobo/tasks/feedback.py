"""What people have asked to be improved."""

from sqlalchemy import select

from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people import Actor, Role, audit
from gugabobo.tasks.tables import Feedback, FeedbackStatus

LONGEST = 10_000


def add(tx: Tx, actor: Actor, content: str) -> Feedback:
    """`content` has been through `Services.redact`."""
    actor.require(Role.TRUSTED)
    if not 0 < len(content := content.strip()) <= LONGEST:
        raise Refusal("tasks.feedback_length", most=LONGEST)
    return tx.insert(Feedback(source=actor.platform, user_id=actor.user_id, content=content))


def mark(tx: Tx, actor: Actor, feedback_id: int, status: FeedbackStatus) -> Feedback:
    actor.require(Role.OWNER)
    feedback = tx.require(Feedback, feedback_id)
    feedback.status = status
    audit(tx, actor, f"feedback.{status}", f"feedback:{feedback.id}")
    return feedback


def recent(tx: Tx, limit: int, status: FeedbackStatus | None = None) -> list[Feedback]:
    found = select(Feedback).order_by(Feedback.id.desc()).limit(limit)
    return list(tx.scalars(found.where(Feedback.status == status) if status else found))
