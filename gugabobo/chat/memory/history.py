"""Writing turns down, and reading them back."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from gugabobo.chat.conversations import resolve
from gugabobo.chat.memory import index, summaries, window
from gugabobo.chat.memory.tables import Conversation, Message, Postings
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.llm import estimate_tokens
from gugabobo.people import Actor, Role, audit

FRAMING_TOKENS = 4
SHOWN = (
    *(Message.id, Message.conversation_id, Message.source, Message.user_id),
    *(Message.role, Message.name, Message.content, Message.created_at),
)
"""A message as people and programs get it."""
INSERT = insert(Message)


@dataclass(frozen=True)
class Said:
    role: str
    source: str
    user_id: str
    name: str
    content: str
    wire: list[Json]

    def row(self, conversation: str, position: int, at: datetime) -> Json:
        plain = self.wire == [{"role": self.role, "content": self.content}]
        place = {"conversation_id": conversation, "position": position, "created_at": at}
        derived = {"day": at.date(), "tokens": self.tokens, "wire": [] if plain else self.wire}
        return {**vars(self), **place, **derived}

    @property
    def tokens(self) -> int:
        texts = (str(value) for part in self.wire for key, value in part.items() if key != "role")
        return sum(map(estimate_tokens, texts)) + FRAMING_TOKENS * len(self.wire)


def _cut(text: str, tokens: int) -> str:
    cost = estimate_tokens(text)
    return text if cost <= tokens else text[: len(text) * tokens // cost] + "… [cut short]"


def _shortened(part: Json, tokens: int) -> Json:
    keys = [key for key in ("content", "reasoning_content") if isinstance(part.get(key), str)]
    return part | {key: _cut(part[key], tokens // len(keys)) for key in keys}


def append(tx: Tx, settings: Settings, conversation: str, turn: list[Said]) -> None:
    """A turn too large for the window is replayed cut short. Its words are stored whole."""
    budget = settings.llm_history_token_budget
    if sum(said.tokens for said in turn) > budget:
        share = budget // 2 // sum(len(said.wire) for said in turn)
        turn = [
            Said(**{**vars(said), "wire": [_shortened(part, share) for part in said.wire]})
            for said in turn
        ]
    state = window.state_of(tx, conversation)
    now = tx.now.astimezone(settings.timezone)
    rows = [said.row(conversation, at, now) for at, said in enumerate(turn, state.size)]
    tx.connection().execute(INSERT, rows)
    tokens = sum(row["tokens"] for row in rows)
    state.size += len(rows)
    state.window_tokens += tokens
    state.unsummarised_tokens += tokens
    state.updated_at = tx.now
    if (start := window.start_of(tx, settings, state)) != state.window_from:
        window.open_at(tx, state, start)
    index.catch_up(tx, state)
    summaries.queue_if_due(tx, settings, state)


def start_afresh(tx: Tx, actor: Actor, conversation: str) -> None:
    """Later turns are shown nothing said so far. It all stays stored and searchable."""
    state = window.state_of(tx, resolve(tx, conversation))
    state.fresh_from = state.summarised = state.window_from = state.size
    state.window_tokens = state.unsummarised_tokens = 0
    state.summary, state.summary_updated_at = "", None
    audit(tx, actor, "conversation.new", state.id)


def clear(tx: Tx, actor: Actor, conversation: str) -> int:
    """Deletes a conversation's messages and summary, and counts the messages. Memories stay."""
    actor.require(Role.OWNER)
    state = tx.require(Conversation, resolve(tx, conversation))
    tx.execute(delete(Message).where(Message.conversation_id == state.id))
    tx.execute(delete(Postings).where(Postings.conversation_id == state.id))
    tx.delete(state)
    audit(tx, actor, "conversation.clear", state.id, messages=state.size)
    return state.size


def recent(tx: Tx, conversation: str | None, limit: int) -> list[Json]:
    """Newest first."""
    query = select(*SHOWN).order_by(Message.id.desc())
    if conversation:
        query = select(*SHOWN).where(Message.conversation_id == resolve(tx, conversation))
        query = query.order_by(Message.position.desc())
    return [dict(row) for row in tx.execute(query.limit(limit)).mappings()]


def conversations(tx: Tx, limit: int) -> list[Json]:
    """The most lately active first."""
    query = select(Conversation.id, Conversation.size.label("messages"), Conversation.updated_at)
    query = query.order_by(Conversation.updated_at.desc()).limit(limit)
    return [dict(row) for row in tx.execute(query).mappings()]
