"""A group that becomes a supergroup keeps its memory, its block, its reminders and its drafts."""

from gugabobo.chat import conversations, holding
from gugabobo.chat.drafts import decisions as drafts
from gugabobo.chat.memory.merge import merge
from gugabobo.chat.reminders import store as reminders
from gugabobo.db import Tx
from gugabobo.jobs import Job, JobKind
from gugabobo.messaging import Moved, outbox
from gugabobo.people import access
from gugabobo.services import Services

SWEEP = JobKind("chat.sweep")


def follow(tx: Tx, moved: Moved) -> None:
    """Safe to repeat: each time it moves whatever is still under the old id."""
    platform, ids = moved.platform, (moved.old_chat_id, moved.new_chat_id)
    outbox.move(tx, moved)
    access.move_group(tx, platform, *ids)
    reminders.move(tx, platform, *ids)
    old, new = (conversations.group(platform, chat_id) for chat_id in ids)
    merge(tx, old, new)
    drafts.move(tx, old, new)


async def on_moved(_services: Services, job: Job) -> None:
    def work(tx: Tx) -> None:
        follow(tx, moved := Moved.model_validate(job.args))
        # Turns that are already queued will write under the old id. The sweep runs behind them.
        old = conversations.group(moved.platform, moved.old_chat_id)
        holding.queue(tx, moved.platform, SWEEP, job.args, lane=conversations.lane_of(old))

    await job.commit(work)


async def sweep(_services: Services, job: Job) -> None:
    await job.commit(follow, Moved.model_validate(job.args))
