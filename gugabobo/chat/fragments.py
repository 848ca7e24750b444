"""Messages that piled up behind a turn, and can share its answer.

They stay jobs of their own until that answer is committed, so a crash loses none of them.
"""

from collections.abc import Iterable

from sqlalchemy import bindparam, select

from gugabobo.chat import commands
from gugabobo.chat.exchange import Exchange
from gugabobo.db import Tx
from gugabobo.jobs import queue
from gugabobo.jobs.queue import jobs
from gugabobo.jobs.tables import Status
from gugabobo.messaging import Inbound

MOST = 9
_BEHIND = (
    select(jobs.c.id, jobs.c.kind, jobs.c.args)
    .where(jobs.c.lane == bindparam("lane"), jobs.c.status == Status.WAITING)
    .order_by(jobs.c.id)
    .limit(MOST)
)


def following(tx: Tx, exchange: Exchange) -> dict[int, Inbound]:
    """By job. They end at the first command, or the first message of another speaker or chat."""
    first, found = exchange.message, dict[int, Inbound]()
    if exchange.actor.person_id is None:
        return found
    room = exchange.services.settings.chat_max_chars - len(first.full_text)
    for row in tx.connection().execute(_BEHIND, {"lane": exchange.job.lane}).all():
        if row.kind != exchange.job.kind:
            break
        message = Inbound.model_validate(row.args["message"])
        room -= len(message.full_text)
        same_voice = (message.address, message.user_id) == (first.address, first.user_id)
        if not same_voice or room < 0 or commands.find(tx, exchange.services, message):
            break
        found[row.id] = message
    return found


def settle(tx: Tx, job_ids: Iterable[int]) -> None:
    for job_id in job_ids:
        if (row := queue.load(tx, job_id)).status == Status.WAITING:
            queue.end(tx, row, Status.DONE)
