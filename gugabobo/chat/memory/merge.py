"""Putting messages from elsewhere into a conversation: on linking, a group's move, an import."""

from uuid import uuid4

from sqlalchemy import select, update

from gugabobo.chat.memory import index, window
from gugabobo.chat.memory.tables import Conversation, Memory, Message, Postings
from gugabobo.db import Tx


def merge(tx: Tx, old: str, new: str) -> None:
    """Moves the messages, summary and memories of `old` to `new`.

    There are no topics to move: a group can have them only once it is a supergroup.
    """
    if old == new:
        return
    tx.execute(update(Memory).where(Memory.subject == old).values(subject=new))
    if source := tx.get(Conversation, old):
        _move(tx, source, new)
    tx.flush()


def _move(tx: Tx, source: Conversation, name: str) -> None:
    target = tx.get(Conversation, name)
    if target is None:
        for table in (Message, Postings):
            moving = update(table).where(table.conversation_id == source.id)
            tx.execute(moving.values(conversation_id=name))
        source.id, source.edition = name, uuid4().hex
        return
    index.discard_from(tx, source, 0)
    if source.summary:
        target.summary = f"{target.summary}\n\n{source.summary}".strip()
        target.summary_updated_at = tx.now
    target.updated_at = max(target.updated_at, source.updated_at)
    put_in_order(tx, target, source)
    tx.delete(source)


def put_in_order(tx: Tx, target: Conversation, *sources: Conversation) -> None:
    """Numbers the messages of them all by time, as those of `target`."""
    states = {state.id: state for state in (target, *sources)}
    everything = select(Message.id, Message.conversation_id, Message.position)
    everything = everything.where(Message.conversation_id.in_(states))
    rows = tx.execute(everything.order_by(Message.created_at, Message.id)).all()
    now_at = {(row.conversation_id, row.position): at for at, row in enumerate(rows)}
    moved = [
        {"id": row.id, "conversation_id": target.id, "position": at}
        for at, row in enumerate(rows)
        if (row.conversation_id, row.position) != (target.id, at)
    ]
    if moved:
        tx.execute(update(Message), moved)
        index.discard_from(tx, target, moved[0]["position"])
    # Of two marks the earlier holds, so that nothing drops out of the context unsummarised.
    for mark in ("fresh_from", "summarised"):
        if sources:
            firsts = [(state.id, getattr(state, mark)) for state in states.values()]
            setattr(target, mark, min(now_at.get(first, len(rows)) for first in firsts))
        else:  # An import may have put old messages first after the mark.
            setattr(target, mark, now_at.get((target.id, getattr(target, mark) - 1), -1) + 1)
    target.size, target.edition = len(rows), uuid4().hex
    window.open_at(tx, target, target.summarised)
    target.unsummarised_tokens = target.window_tokens
    index.catch_up(tx, target)
