"""Made-up Chinese chat, in which words are as unevenly common as in real text."""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate

_dice = random.Random(2)
_CHARACTERS = [chr(0x4E00 + n) for n in _dice.sample(range(20_000), 2500)]
_WORDS = ["".join(_dice.choices(_CHARACTERS, k=_dice.choice((1, 2, 2, 3)))) for _ in range(20_000)]
_WEIGHTS = list(accumulate(1 / rank for rank in range(2, len(_WORDS) + 2)))


def sentence() -> str:
    return "".join(_dice.choices(_WORDS, cum_weights=_WEIGHTS, k=_dice.randint(4, 16))) + "。"


def archive(conversation: str, size: int) -> str:
    """For `gugabobo messages import`."""
    start = datetime.now(UTC) - timedelta(minutes=5 * size)
    lines = (
        {
            "conversation_id": conversation,
            "role": ("user", "assistant")[n % 2],
            "content": sentence(),
            "created_at": (start + timedelta(minutes=5 * n)).isoformat(),
        }
        for n in range(size)
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
