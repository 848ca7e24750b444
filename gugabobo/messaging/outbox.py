"""A message is queued in the transaction of its cause, and sent in order for each recipient."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import bindparam, insert, select

from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.jobs import JobKind, enqueue
from gugabobo.messaging.messages import Address, Moved, Outbound
from gugabobo.messaging.tables import Delivery, DeliveryStatus, SentMessage
from gugabobo.people.access import group_is_blocked
from gugabobo.people.accounts import is_owner, owner_accounts

GIVE_UP = JobKind("delivery.failed")
CHAT_MOVED = JobKind("chat.moved", cancellable=False)
"""Its arguments are a `Moved`."""
DELIVER = JobKind("delivery.send", max_attempts=12, on_failure=GIVE_UP)
EDIT = JobKind("delivery.edit")
_NEW = insert(Delivery).returning(Delivery.id)
_ON_TOPIC = select(Delivery.id).where(Delivery.topic == bindparam("topic")).limit(1)


def queue_of(platform: str) -> str:
    """A queue for each platform, so that only a process that runs the channel claims from it."""
    return f"send-{platform}"


def lane_of(to: Address) -> str:
    return f"send:{to.platform}:{to.chat_id}"


def in_turn(tx: Tx, to: Address, kind: JobKind, args: Json) -> None:
    """Queue a job where the recipient's channel runs, after what is queued for them already."""
    enqueue(tx, replace(kind, queue=queue_of(to.platform)), args, lane=lane_of(to))


def send(
    tx: Tx, to: Address, message: Outbound, *, topic: str | None = None, once: bool = False
) -> int:
    """Gives the delivery's id."""
    content = {"message": message.model_dump(exclude_defaults=True), "topic": topic, "once": once}
    values = {**to.model_dump(), **content, "status": DeliveryStatus.QUEUED}
    delivery_id: int = tx.connection().execute(_NEW, values).scalar_one()
    in_turn(tx, to, DELIVER, {"delivery_id": delivery_id})
    return delivery_id


def send_withheld(
    tx: Tx, settings: Settings, platforms: Collection[str], topics: Collection[str]
) -> None:
    """Queue again what was kept back while replies were off: to owners, and to unblocked groups."""
    withheld = select(Delivery).filter_by(status=DeliveryStatus.WITHHELD).order_by(Delivery.id)
    wanted = (Delivery.platform.in_(platforms), Delivery.topic.in_(topics))
    for delivery in tx.scalars(withheld.where(*wanted)).all():
        to = delivery.address
        if to.is_group:
            may_hear = not group_is_blocked(tx, to.platform, to.chat_id)
        else:
            may_hear = is_owner(tx, settings, to.platform, to.chat_id)
        if may_hear:
            delivery.status = DeliveryStatus.QUEUED
            in_turn(tx, to, DELIVER, {"delivery_id": delivery.id})


def has_told(tx: Tx, topic: str) -> bool:
    """Whether a message on this topic was ever queued."""
    return tx.connection().scalar(_ON_TOPIC, {"topic": topic}) is not None


def notify_owners(tx: Tx, settings: Settings, message: Outbound | str, *, topic: str) -> None:
    """Tell every owner, on every platform."""
    outbound = Outbound(text=message) if isinstance(message, str) else message
    for platform, user_id in owner_accounts(tx, settings):
        send(tx, Address(platform=platform, chat_id=user_id), outbound, topic=topic)


def notify_owners_once(tx: Tx, settings: Settings, message: Outbound | str, *, topic: str) -> None:
    """Like `notify_owners`, unless they have had a message on this topic."""
    if not has_told(tx, topic):
        notify_owners(tx, settings, message, topic=topic)


def amend(tx: Tx, topic: str, line: str) -> None:
    """Add a line to each message on a topic and take its buttons away.

    One that has yet to go out goes with the line, as not every platform can edit.
    """
    for delivery in tx.scalars(select(Delivery).where(Delivery.topic == topic)).all():
        if delivery.sent_at is None:
            delivery.message = delivery.message | {"ending": line}
        in_turn(tx, delivery.address, EDIT, {"delivery_id": delivery.id, "line": line})


def move(tx: Tx, moved: Moved) -> None:
    """Send what is queued for a group to its new id, and have the rest of its state follow once."""
    queued = select(Delivery).where(
        Delivery.status == DeliveryStatus.QUEUED,
        Delivery.platform == moved.platform,
        Delivery.chat_id == moved.old_chat_id,
    )
    for delivery in tx.scalars(queued).all():
        delivery.chat_id = moved.new_chat_id
        # Message ids start afresh there, so the quote would point at something else.
        delivery.message = {k: v for k, v in delivery.message.items() if k != "reply_to"}
    enqueue(tx, CHAT_MOVED, moved.model_dump(), key=f"moved:{moved.platform}:{moved.old_chat_id}")


def delivery_of(tx: Tx, where: Address, message_id: str) -> Delivery | None:
    """The delivery that a platform's message was part of, if it is one of ours."""
    match = select(Delivery).join(SentMessage, SentMessage.delivery_id == Delivery.id)
    match = match.where(
        SentMessage.platform == where.platform,
        SentMessage.chat_id == where.chat_id,
        SentMessage.message_id == message_id,
    )
    return tx.scalar(match.order_by(SentMessage.id.desc()).limit(1))
