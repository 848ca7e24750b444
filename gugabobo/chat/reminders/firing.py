"""A reminder's time has come. However many times were missed, it is sent once."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select

from gugabobo.chat.reminders import store, times, zones
from gugabobo.chat.reminders.tables import Reminder
from gugabobo.db import Tx
from gugabobo.jobs import Job
from gugabobo.messaging import Mention, Outbound, outbox
from gugabobo.messaging.tables import Delivery, DeliveryStatus
from gugabobo.people import Role, access
from gugabobo.people.accounts import actor_for
from gugabobo.people.tables import Account
from gugabobo.services import Services

LATE = timedelta(minutes=2)


async def fire(services: Services, job: Job) -> None:
    await job.commit(_fire, services, job)


def _fire(tx: Tx, services: Services, job: Job) -> None:
    reminder = tx.get(Reminder, job.args["id"])
    if reminder is None or reminder.job_id != job.id:
        return
    account = tx.require(Account, reminder.account_id)
    actor = actor_for(tx, services.settings, account.platform, account.user_id)
    zone = zones.zone_of(tx, services.settings, account.person_id)
    to = reminder.address
    silenced = to.is_group and access.group_is_blocked(tx, to.platform, to.chat_id)
    if actor.role != Role.BLOCKED and not silenced:
        _send(tx, services, reminder, account.user_id, zone)
    if reminder.cron:
        store.schedule(tx, reminder, times.next_after(reminder.cron, zone, tx.now))
    else:
        tx.delete(reminder)


def _send(tx: Tx, services: Services, reminder: Reminder, user_id: str, zone: ZoneInfo) -> None:
    topic = f"reminder:{reminder.id}"
    # While the channel is down, the last one is still waiting to go.
    if tx.scalar(select(Delivery.id).filter_by(topic=topic, status=DeliveryStatus.QUEUED)):
        return
    lines = [services.text("reminders.due", text=reminder.text)]
    if tx.now - reminder.due_at > LATE:
        lines.append(services.text("reminders.late", when=times.clock(reminder.due_at, zone)))
    if reminder.cron:
        lines.append(services.text("reminders.how_to_stop", id=reminder.id))
        if reminder.is_group:
            lines.append(services.text("chat.reply_in_group"))
    asker = Mention(user_id=user_id, name=reminder.user_name) if reminder.is_group else None
    outbox.send(tx, reminder.address, Outbound(text="\n".join(lines), mention=asker), topic=topic)
