"""What the model is shown of the past."""

from dataclasses import dataclass

from sqlalchemy import select

from gugabobo.chat.memory.tables import Message
from gugabobo.db import Json, Tx
from gugabobo.services import Services


@dataclass(frozen=True)
class Context:
    history: list[Json]
    """The summary and whole earlier turns. It changes only at its end, so that caches hit."""
    recalled: str
    """Memories and older messages that bear on this message. It goes last, and is not stored."""


def load(tx: Tx, services: Services, conversation: str, text: str) -> Context:
    settings = services.settings
    recent = select(Message.role, Message.content, Message.wire, Message.tokens)
    recent = recent.where(Message.conversation_id == conversation).order_by(Message.id.desc())
    history: list[Json] = []
    turn: list[Json] = []
    room = settings.llm_history_token_budget
    for role, content, wire, tokens in tx.execute(recent.limit(settings.llm_context_messages)).all():
        if (room := room - tokens) < 0:
            break
        turn = (wire or [{"role": role, "content": content}]) + turn
        if role == "user":
            history, turn = turn + history, []
    return Context(history, "")


async def gather(services: Services, conversation: str, text: str) -> Context:
    return await services.db.read(load, services, conversation, text)
