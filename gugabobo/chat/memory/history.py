"""Writing a turn down."""

import json
from dataclasses import dataclass

from gugabobo.chat.memory.tables import Message
from gugabobo.config import Settings
from gugabobo.db import Json, Tx
from gugabobo.llm import estimate_tokens


@dataclass(frozen=True)
class Said:
    role: str
    source: str
    user_id: str
    name: str
    content: str
    wire: list[Json]


def append(tx: Tx, settings: Settings, conversation: str, turn: list[Said]) -> None:
    for said in turn:
        tokens = estimate_tokens(json.dumps(said.wire, ensure_ascii=False))
        tx.add(Message(conversation_id=conversation, tokens=tokens, **vars(said)))
