"""Whose reminders can be seen where, and the job that each one waits as."""

from datetime import datetime

from sqlalchemy import select, update

from gugabobo.chat.reminders.tables import Reminder
from gugabobo.db import Tx
from gugabobo.errors import NotFound
from gugabobo.jobs import JobKind, control, enqueue
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.messaging import Address
from gugabobo.people import Actor, Role
from gugabobo.people.tables import Account

FIRE = JobKind("reminder.fire", max_attempts=20)


def of_person(tx: Tx, person_id: int | None) -> list[Reminder]:
    accounts = select(Account.id).where(Account.person_id == person_id)
    theirs = select(Reminder).where(Reminder.account_id.in_(accounts))
    return list(tx.scalars(theirs.order_by(Reminder.due_at)))


def visible(tx: Tx, actor: Actor, where: Address) -> list[Reminder]:
    """In private, all of one's own. In a group, only those set there: anyone's, for an owner."""
    if where.is_group and actor.may(Role.OWNER):
        here = select(Reminder).filter_by(**where.model_dump())
        return list(tx.scalars(here.order_by(Reminder.due_at)))
    own = of_person(tx, actor.person_id)
    return [reminder for reminder in own if not where.is_group or reminder.address == where]


def schedule(tx: Tx, reminder: Reminder, due_at: datetime) -> None:
    reminder.due_at = due_at
    subject = f"reminder:{reminder.id}"
    reminder.job_id = enqueue(tx, FIRE, {"id": reminder.id}, subject=subject, run_at=due_at)


def waiting_as(tx: Tx, job: JobRow) -> Reminder | None:
    """The reminder whose next time this job is."""
    reminder = tx.get(Reminder, job.args["id"]) if job.kind == FIRE.name else None
    return reminder if reminder and reminder.job_id == job.id else None


def unschedule(tx: Tx, reminder: Reminder) -> None:
    if (job := tx.get(JobRow, reminder.job_id)) and job.status in UNFINISHED:
        control.cancel(tx, job)


def numbered(tx: Tx, actor: Actor, where: Address, number: int) -> Reminder:
    for reminder in visible(tx, actor, where):
        if reminder.id == number:
            return reminder
    raise NotFound("reminders.not_found", id=number)


def cancel(tx: Tx, actor: Actor, where: Address, number: int) -> Reminder:
    unschedule(tx, reminder := numbered(tx, actor, where, number))
    tx.delete(reminder)
    return reminder


def move(tx: Tx, platform: str, old_chat_id: str, new_chat_id: str) -> None:
    there = update(Reminder).filter_by(platform=platform, chat_id=old_chat_id, is_group=True)
    tx.execute(there.values(chat_id=new_chat_id))
