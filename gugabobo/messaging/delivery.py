"""Sends what the outbox holds, a part at a time, so that a retry goes on where it stopped."""

import logging
from collections.abc import Mapping

from sqlalchemy import bindparam, func, insert, select, update

from gugabobo import fence
from gugabobo.db import Database, Tx
from gugabobo.errors import Later
from gugabobo.jobs import Job
from gugabobo.messaging import outbox
from gugabobo.messaging.channel import Channel, ChatMoved, OutcomeUnknown, Unconfirmed
from gugabobo.messaging.messages import Moved, Outbound
from gugabobo.messaging.tables import Delivery, DeliveryStatus, SentMessage

log = logging.getLogger(__name__)
# Every chat turn runs these statements, so they are built once.
_now = bindparam("now", type_=Delivery.sent_at.type)
_PART_SENT = (
    update(Delivery)
    .where(Delivery.id == bindparam("delivery_id"))
    .values(sent_at=func.coalesce(Delivery.sent_at, _now))
    .returning(Delivery.platform, Delivery.chat_id)
)
_SENT = insert(SentMessage)


async def deliver(db: Database, channels: Mapping[str, Channel], job: Job) -> None:
    delivery = await db.read(Tx.require, Delivery, job.args["delivery_id"])
    if delivery.status in (DeliveryStatus.SENDING, DeliveryStatus.UNKNOWN):
        return await job.commit(_mark, delivery.id, DeliveryStatus.UNKNOWN, delivery.error)
    channel = channels[delivery.platform]
    if not channel.replies:
        log.info(
            "A reply to %s %s is available, and was not sent: replies are off",
            delivery.platform,
            delivery.chat_id,
        )
        return await job.commit(_mark, delivery.id, DeliveryStatus.WITHHELD)
    if delivery.status == DeliveryStatus.FAILED:  # An owner has retried the job.
        await job.save(_mark, delivery.id, DeliveryStatus.QUEUED)
    message = _amended(delivery, delivery.message.get("ending"))
    parts = await channel.split(delivery.address, message)
    if not (unsent := parts[delivery.parts_sent :]):
        return await job.commit(_mark, delivery.id, DeliveryStatus.FAILED, "nothing to send")
    for number, part in enumerate(unsent, delivery.parts_sent + 1):
        if delivery.once:
            await job.save(_mark, delivery.id, DeliveryStatus.SENDING)
        try:
            fence.check()
            message_ids = await channel.send(delivery.address, part)
        except OutcomeUnknown as doubt:
            if delivery.once:
                return await job.commit(_mark, delivery.id, DeliveryStatus.UNKNOWN, str(doubt))
            await _allow_one_repeat(job, delivery, number, doubt)
            message_ids = []
        except ChatMoved as moved:
            await job.save(_follow, delivery, moved.chat_id)
            raise Later(0, "the chat has a new id") from None
        except Exception:
            if delivery.once:
                await job.save(_mark, delivery.id, DeliveryStatus.QUEUED)
            raise
        write = job.commit if number == len(parts) else job.save
        await write(_record_part, delivery.id, number, len(parts), message_ids)
    return None


def _amended(delivery: Delivery, line: str | None) -> Outbound:
    message = Outbound.model_validate(delivery.message)
    if line is None:
        return message
    return message.model_copy(update={"text": f"{message.text}\n\n{line}", "buttons": ()})


async def _allow_one_repeat(job: Job, delivery: Delivery, part: int, doubt: OutcomeUnknown) -> None:
    """Raises to have the part sent again. One that was twice unconfirmed is taken as sent."""
    if not isinstance(doubt, Unconfirmed):
        raise doubt
    if not (delivery.error or "").startswith(mark := f"part {part} is unconfirmed"):
        await job.save(_mark, delivery.id, DeliveryStatus.QUEUED, f"{mark}: {doubt}")
        raise doubt


def _follow(tx: Tx, delivery: Delivery, new_chat_id: str) -> None:
    _mark(tx, delivery.id, DeliveryStatus.QUEUED)
    moved = Moved(platform=delivery.platform, old_chat_id=delivery.chat_id, new_chat_id=new_chat_id)
    outbox.move(tx, moved)


def _record_part(tx: Tx, delivery_id: int, number: int, of: int, message_ids: list[str]) -> None:
    status = DeliveryStatus.SENT if number == of else DeliveryStatus.QUEUED
    progress = {"delivery_id": delivery_id, "now": tx.now, "parts_sent": number, "status": status}
    platform, chat_id = tx.connection().execute(_PART_SENT, progress).one()
    where = {"delivery_id": delivery_id, "platform": platform, "chat_id": chat_id}
    if message_ids:
        tx.connection().execute(_SENT, [{"message_id": each, **where} for each in message_ids])


def _mark(tx: Tx, delivery_id: int, status: DeliveryStatus, error: str | None = None) -> None:
    delivery = tx.require(Delivery, delivery_id)
    delivery.status, delivery.error = status, error


async def give_up(job: Job) -> None:
    """A part that was on its way may have arrived. A retry that came first has the last word."""
    endings = {
        DeliveryStatus.QUEUED: DeliveryStatus.FAILED,
        DeliveryStatus.SENDING: DeliveryStatus.UNKNOWN,
    }

    def end(tx: Tx) -> None:
        delivery = tx.require(Delivery, job.args["delivery_id"])
        if ending := endings.get(delivery.status):
            _mark(tx, delivery.id, ending, job.args["failure"]["error"])

    await job.commit(end)


async def edit(db: Database, channels: Mapping[str, Channel], job: Job) -> None:
    def load(tx: Tx) -> tuple[Delivery, list[str]]:
        delivery = tx.require(Delivery, job.args["delivery_id"])
        sent = select(SentMessage.message_id).where(SentMessage.delivery_id == delivery.id)
        return delivery, list(tx.scalars(sent.order_by(SentMessage.id)))

    delivery, message_ids = await db.read(load)
    # The buttons are under the last part of the text, and a document follows that.
    texts = message_ids[:-1] if "document" in delivery.message else message_ids
    if texts and channels[delivery.platform].replies:
        amended = Outbound(text=_amended(delivery, job.args["line"]).text)
        await channels[delivery.platform].edit(delivery.address, texts[-1], amended)
