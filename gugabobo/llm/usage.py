"""What a model call cost."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Usage:
    model: str
    input_tokens: int
    """Cached ones included."""
    output_tokens: int
    cached_tokens: int
    cost_usd: float


class Meter(Protocol):
    async def admit(self) -> None:
        """Called before each request. Raises to forbid it."""

    async def record(self, usage: Usage) -> None: ...


def estimate_tokens(text: str) -> int:
    """A quarter of a token for an ASCII character and about one for a Chinese character."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return (len(text) - wide + 3) // 4 + wide
