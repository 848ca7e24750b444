"""The inbox. An event becomes a job, keyed by its id, before the platform is acknowledged."""

import asyncio
from collections import deque
from datetime import timedelta
from weakref import WeakValueDictionary

from gugabobo.chat import commands, guards, holding, masking, moves
from gugabobo.chat.conversations import conversation_of, lane_of
from gugabobo.chat.linking import codes, links
from gugabobo.chat.phrases import after_wake_word
from gugabobo.db import Json, Tx
from gugabobo.jobs import JobKind
from gugabobo.jobs.queue import key_taken
from gugabobo.messaging import Address, Event, Inbound, outbox
from gugabobo.people import Actor, Role, access
from gugabobo.people.accounts import meet
from gugabobo.releases.holds import OBJECTION
from gugabobo.services import Services

TURN = JobKind("chat.turn", "chat", max_attempts=8, on_failure=JobKind("chat.failed"))
REST_OF_ALBUM = timedelta(seconds=1)
"""Nothing says how many items an album has, so its turn gives them this long to arrive."""


def _doors(_services: Services) -> WeakValueDictionary[tuple[str, str], asyncio.Lock]:
    return WeakValueDictionary()


def _albums(_services: Services) -> deque[tuple[Address, str]]:
    """Those lately meant for us. Only the item with the caption says so."""
    return deque(maxlen=100)


async def accept(services: Services, event: Event) -> None:
    if not isinstance(event, Inbound):
        return await services.db.write(moves.follow, event)
    where = event.address
    # One message of a chat at a time waits for the writer, so a flood queues here, in order, and
    # not in front of everybody else.
    async with services.shared(_doors).setdefault((where.platform, where.chat_id), asyncio.Lock()):
        if where.is_group and (exposed := codes.take_out(event.full_text)[1]):
            await services.db.write(links.revoke, exposed)
        albums = services.shared(_albums)
        if (where, event.album) in albums or await _is_for_us(services, event):
            if event.album:
                albums.append((where, event.album))
            await services.db.write(store, services, event)
    return None


async def _is_for_us(services: Services, message: Inbound) -> bool:
    if not message.address.is_group or message.mentioned:
        return True
    wake_words = services.channels[message.address.platform].wake_words
    if after_wake_word(message.text, wake_words) is not None:
        return True
    if (quote := message.quote) is None:
        return False
    return quote.from_bot or bool(
        await services.db.read(outbox.delivery_of, message.address, quote.message_id)
    )


def is_blocked(tx: Tx, actor: Actor, message: Inbound) -> bool:
    where = message.address
    return actor.role == Role.BLOCKED or (
        where.is_group and access.group_is_blocked(tx, where.platform, where.chat_id)
    )


def store(tx: Tx, services: Services, received: Inbound) -> int | None:
    """The job that will answer; None for a repeat, someone blocked, or a message past a limit."""
    settings, message = services.settings, masking.fit_to_keep(services, received)
    platform = message.address.platform
    if key_taken(tx, key := f"event:{platform}:{message.event_id}"):
        return None
    actor = meet(tx, settings, platform, message.user_id, message.user_name)
    if is_blocked(tx, actor, message):
        return None
    subject = None
    if actor.may(Role.OWNER):
        subject = OBJECTION if commands.may_stop_a_merge(services, message) else None
    elif actor.person_id is not None:
        for_model = commands.find(tx, services, message) is None
        if limit := guards.admit(tx, settings, actor.person_id, message, for_model=for_model):
            guards.explain(tx, settings, message, limit)
            return None
    args: Json = {"message": message.model_dump(exclude_defaults=True)}
    if codes.MASK in message.text and (hashes := codes.take_out(received.text)[1]):
        args["code_hash"] = hashes[0]
    lane = lane_of(conversation_of(actor, message.address))
    run_at = tx.now + REST_OF_ALBUM if message.album else None
    return holding.queue(
        tx, platform, TURN, args, lane=lane, key=key, subject=subject, run_at=run_at
    )
