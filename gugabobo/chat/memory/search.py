"""Ranked search of one conversation's whole history."""

from collections.abc import Iterable
from heapq import nlargest
from operator import itemgetter

from sqlalchemy import bindparam, select

from gugabobo.chat.conversations import resolve
from gugabobo.chat.memory import index
from gugabobo.chat.memory.history import SHOWN
from gugabobo.chat.memory.ranking import Query, rank
from gugabobo.chat.memory.tables import Conversation, Message
from gugabobo.chat.memory.transcript import is_left_out
from gugabobo.db import Json, Tx
from gugabobo.people import Actor, Role

MOST_RESULTS = 1000
_AT = select(Message.position, *SHOWN).where(
    Message.conversation_id == bindparam("conversation"),
    Message.position.in_(bindparam("positions", expanding=True)),
)
_WIRES = select(Message.id, Message.wire).where(Message.id.in_(bindparam("ids", expanding=True)))


def messages(tx: Tx, conversation: str, text: str, limit: int) -> list[Json]:
    """Best first, each with its `score`."""
    state = tx.get(Conversation, resolve(tx, conversation))
    return within(tx, state, range(state.size), text, limit) if state else []


def within(tx: Tx, state: Conversation, span: range, text: str, limit: int) -> list[Json]:
    if not span or limit < 1 or not (query := Query.of(text)).words:
        return []
    postings = index.look_up(tx, state, query.terms, span.stop)
    if not (best := rank(query, postings, state.size, span, min(limit, MOST_RESULTS))):
        return []
    wanted = {"conversation": state.id, "positions": [at for _, at in best]}
    rows = {row.position: row._asdict() for row in tx.connection().execute(_AT, wanted)}
    return [{**rows[at], "score": round(score, 3)} for score, at in best if at in rows]


def fit_for_a_model(tx: Tx, found: list[Json]) -> list[Json]:
    asked = [message["id"] for message in found if message["role"] == "user"]
    wires = tx.connection().execute(_WIRES, {"ids": asked}).all() if asked else []
    left_out = {number for number, wire in wires if is_left_out(wire)}
    return [message for message in found if message["id"] not in left_out]


def everywhere(
    tx: Tx, actor: Actor, text: str, limit: int, among: Iterable[Conversation] | None = None
) -> list[Json]:
    """For whoever runs the server. No chat command or tool leads here."""
    actor.require(Role.OWNER)
    states = tx.scalars(select(Conversation)).all() if among is None else among
    found = (hit for state in states for hit in within(tx, state, range(state.size), text, limit))
    return nlargest(limit, found, key=itemgetter("score"))
