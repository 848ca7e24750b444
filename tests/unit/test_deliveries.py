"""What becomes of a delivery whose job an owner cancels or retries."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest

from gugabobo import fence
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Later
from gugabobo.jobs import control
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.jobs.worker import Worker
from gugabobo.messaging import Address, Channel, Outbound, Undeliverable, delivery, outbox
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.reports import slack
from tests.ports import free_port
from tests.unit.test_jobs import rows
from tests.waiting import until

TO = Address(platform="pigeon", chat_id="1")


class Pigeon(Channel):
    """Its first send ends in `fault`. With none, the message arrives and no receipt does."""

    name = TO.platform
    receive = diagnose = None

    def __init__(self):
        self.tries, self.fault, self.sent = 0, None, []

    async def send(self, to, part):
        self.tries += 1
        if self.tries == 1:
            if self.fault:
                raise self.fault
            await asyncio.Event().wait()
        self.sent.append(part["text"])
        return [str(self.tries)]


@pytest.fixture
async def pigeon(db, tmp_path):
    channel = Pigeon()
    handlers = {
        outbox.DELIVER.name: partial(delivery.deliver, db, {channel.name: channel}),
        outbox.EDIT.name: partial(delivery.edit, db, {channel.name: channel}),
        outbox.GIVE_UP.name: delivery.give_up,
    }
    capacity = {outbox.queue_of(channel.name): 1, outbox.GIVE_UP.queue: 1}
    async with Worker(db, Settings(data_dir=tmp_path), handlers, capacity, redact=str):
        yield channel


async def settled(db):
    await until(lambda: all(job.status not in UNFINISHED for job in rows(db)), "the jobs to end")
    return await db.read(Tx.require, Delivery, 1)


async def steer(db, action):
    await db.write(lambda tx: action(tx, tx.require(JobRow, 1)))
    return await settled(db)


async def test_a_draft_that_is_cancelled_on_its_way_is_not_sent_again(db, pigeon):
    await db.write(outbox.send, TO, Outbound(text="hi"), once=True)
    await until(lambda: pigeon.tries, "the send")
    assert (await steer(db, control.cancel)).status == DeliveryStatus.UNKNOWN
    assert (await steer(db, control.retry)).status == DeliveryStatus.UNKNOWN
    assert pigeon.tries == 1


async def test_a_message_that_a_retry_sends_no_longer_shows_its_failure(db, pigeon):
    pigeon.fault = Undeliverable("people.needs_user")
    await db.write(outbox.send, TO, Outbound(text="hi"))
    assert (await settled(db)).error
    sent = await steer(db, control.retry)
    assert (sent.status, sent.error) == (DeliveryStatus.SENT, None)


async def test_a_card_that_ends_before_it_is_sent_arrives_with_its_ending(db, pigeon):
    pigeon.fault = Later(0, "away")

    def overtaken(tx):
        outbox.send(tx, TO, Outbound(text="Merge?"), topic="approval:1")
        outbox.amend(tx, "approval:1", "Replaced.")

    await db.write(overtaken)
    await settled(db)
    assert pigeon.sent == ["Merge?\n\nReplaced."]


async def test_a_worker_whose_lease_has_run_out_sends_nothing(db):
    await db.write(outbox.send, TO, Outbound(text="hi"))
    channel, job = Pigeon(), SimpleNamespace(args={"delivery_id": 1})
    channel.fault = AssertionError("it was sent")
    fence.held_until.set(lambda: 0)
    with pytest.raises(Later, match="lease"):
        await delivery.deliver(db, {channel.name: channel}, job)


async def test_a_worker_whose_lease_has_run_out_posts_nothing_to_slack():
    settings = Settings(slack_webhook_url=f"http://127.0.0.1:{free_port()}/hook")
    fence.held_until.set(lambda: 0)
    with pytest.raises(Later, match="lease"):
        await slack.post(settings, None)
