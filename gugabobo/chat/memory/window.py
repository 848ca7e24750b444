"""Which messages a turn replays.

The window grows at its end until it is full, then gives up its older half at once. Between such
steps every request begins with the same bytes, so providers' caches hit.
"""

from uuid import uuid4

from sqlalchemy import func, select

from gugabobo.chat.memory.tables import Conversation, Message
from gugabobo.config import Settings
from gugabobo.db import Tx


def state_of(tx: Tx, conversation: str) -> Conversation:
    """For writing: a conversation that has no row gets one."""
    if state := tx.get(Conversation, conversation):
        return state
    marks = ("size", "indexed", "fresh_from", "summarised", "window_from")
    zeros = dict.fromkeys((*marks, "unsummarised_tokens", "window_tokens"), 0)
    return tx.insert(
        Conversation(id=conversation, updated_at=tx.now, edition=uuid4().hex, summary="", **zeros)
    )


def recent_from(tx: Tx, state: Conversation, tokens: int, messages: int, *, or_up_to: int) -> int:
    """Where the latest whole turns that fit begin. One turn alone may take `or_up_to` tokens."""
    floor = max(state.window_from, state.size - messages - 2)
    latest = select(Message.position, Message.role, Message.tokens)
    latest = latest.where(Message.conversation_id == state.id, Message.position >= floor)
    rows = tx.execute(latest.order_by(Message.position.desc())).all()
    turn_start = question_start = state.size
    used = 0
    for count, (position, role, cost) in enumerate(rows, 1):
        used += cost
        if used > or_up_to or (question_start < state.size and (used > tokens or count > messages)):
            break
        if role == "user":
            question_start = position
            if count == len(rows) or rows[count].role != "user":
                turn_start = position
    # An imported group may be all questions and no answers.
    return turn_start if turn_start < state.size else question_start


def start_of(tx: Tx, settings: Settings, state: Conversation) -> int:
    tokens, messages = settings.llm_history_token_budget, settings.llm_context_messages
    if state.window_tokens <= tokens and state.size - state.window_from <= messages:
        return state.window_from
    start = recent_from(tx, state, tokens // 2, messages // 2, or_up_to=tokens)
    return start if state.size - start <= messages else state.size


def tokens_from(tx: Tx, state: Conversation, position: int) -> int:
    later = (Message.conversation_id == state.id, Message.position >= position)
    return int(tx.scalar(select(func.sum(Message.tokens)).where(*later)) or 0)


def open_at(tx: Tx, state: Conversation, position: int) -> None:
    state.window_from = position
    state.window_tokens = tokens_from(tx, state, position)
