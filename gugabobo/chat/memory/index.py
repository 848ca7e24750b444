"""An inverted index in an ordinary table, so that both databases rank and copy it alike.

Messages go in by the batch. The few that are still waiting are read afresh by each search.
"""

import asyncio
from array import array
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from operator import itemgetter
from typing import cast

from sqlalchemy import Table, bindparam, delete, insert, select, update

from gugabobo.chat.memory import terms, traits
from gugabobo.chat.memory.tables import Conversation, Message, Postings
from gugabobo.db import Database, Tx
from gugabobo.jobs import Job, JobKind, enqueue
from gugabobo.services import Services

BACKLOG = JobKind("memory.index", "memory")
BATCH = 32
MOST_AT_ONCE = 2000
BLOCK = 8192
"""Positions to a row, which bounds what a batch has to rewrite."""
TERMS_A_STATEMENT = 2000
Index = dict[str, "array[int]"]
"""From a term to the positions that hold it, in order."""

_table = cast(Table, Postings.__table__)
_mine = _table.c.conversation_id == bindparam("conversation")
_in_block = _table.c.block == bindparam("in_block")
_STORED = select(_table.c.term, _table.c.block, _table.c.positions).where(
    _mine, _table.c.term.in_(bindparam("terms", expanding=True))
)
_IN_BLOCK = _STORED.where(_in_block)
_EXTEND = update(_table).where(_mine, _in_block, _table.c.term == bindparam("of_term"))
_TEXTS = (
    select(Message.position, Message.name, Message.content, Message.day)
    .where(Message.conversation_id == bindparam("conversation"))
    .where(Message.position >= bindparam("start"), Message.position < bindparam("end"))
    .order_by(Message.position)
)


def _read(tx: Tx, conversation: str, start: int, end: int) -> Index:
    found: Index = defaultdict(partial(array, "I"))
    span = {"conversation": conversation, "start": start, "end": end}
    for position, name, content, day in tx.connection().execute(_TEXTS, span):
        about = (*traits.of_speaker(name), *traits.of_time(day), *traits.of_shape(content))
        for term in (*terms.of_text(content), *about):
            found[term].append(position)
    return found


def _next_batch(tx: Tx, state: Conversation) -> tuple[int, Index]:
    end = min(state.size, (state.indexed // BLOCK + 1) * BLOCK)
    return end, _read(tx, state.id, state.indexed, end)


def _store(tx: Tx, state: Conversation, end: int, batch: Index) -> None:
    connection, conversation, start = tx.connection(), state.id, state.indexed
    state.indexed = end
    postings = sorted(batch.items())
    block = {"conversation": conversation, "in_block": start // BLOCK}
    for offset in range(0, len(postings), TERMS_A_STATEMENT):
        new = {term: at.tobytes() for term, at in postings[offset : offset + TERMS_A_STATEMENT]}
        stored = connection.execute(_IN_BLOCK, {**block, "terms": [*new]}) if start % BLOCK else ()
        longer = [
            {**block, "of_term": term, "positions": old + new.pop(term)} for term, _, old in stored
        ]
        if longer:
            connection.execute(_EXTEND, longer)
        if new:
            key = {"conversation_id": conversation, "block": start // BLOCK}
            rows = [{**key, "term": term, "positions": at} for term, at in new.items()]
            connection.execute(insert(_table), rows)


def catch_up(tx: Tx, state: Conversation) -> None:
    """A large backlog is left to a job, because every other writer waits for this transaction."""
    if state.size - state.indexed > MOST_AT_ONCE:
        key = f"index:{state.edition}:{state.indexed}"
        enqueue(tx, BACKLOG, key=key, lane="index")
    elif state.size - state.indexed >= BATCH:
        _store(tx, state, *_next_batch(tx, state))


def clear_backlog(db: Database) -> None:
    """Blocks. It takes the writer's lock for one block at a time."""
    behind = select(Conversation).where(Conversation.size - Conversation.indexed >= BATCH)
    while True:
        with db.transaction(write=False) as tx:
            if (seen := tx.scalar(behind.limit(1))) is None:
                return
            batch = _next_batch(tx, seen)
        with db.transaction() as tx:
            state = tx.get(Conversation, seen.id)
            if state and (state.edition, state.indexed) == (seen.edition, seen.indexed):
                _store(tx, state, *batch)


async def work_off_backlog(services: Services, _job: Job) -> None:
    await asyncio.to_thread(clear_backlog, services.db)


def discard_from(tx: Tx, state: Conversation, position: int) -> None:
    if position < state.indexed:
        block = position // BLOCK
        mine = _table.c.conversation_id == state.id
        tx.execute(delete(_table).where(mine, _table.c.block >= block))
        state.indexed = block * BLOCK


def look_up(tx: Tx, state: Conversation, wanted: Collection[str], end: int) -> Index:
    """Complete for the positions before `end`. A term that is nowhere is left out."""
    found: Index = defaultdict(partial(array, "I"))
    rows = tx.connection().execute(_STORED, {"conversation": state.id, "terms": list(wanted)})
    for term, _, positions in sorted(rows.all(), key=itemgetter(1)):
        found[term].frombytes(positions)
    if end > state.indexed:
        waiting = _read(tx, state.id, state.indexed, end)
        for term in waiting.keys() & wanted:
            found[term].extend(waiting[term])
    return dict(found)
