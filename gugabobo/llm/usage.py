"""What a model call cost, and how one can fail."""

from dataclasses import dataclass
from typing import Protocol

from gugabobo.errors import Outage, Refusal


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


class ModelError(Outage):
    """A provider's fault that may pass: a rate limit, an outage, a broken connection."""

    service: str | None = "model"


class ModelTimeout(ModelError):
    """The one failure that moves the code chain on to its next model."""

    service = None  # each try may be charged for in full


class ModelRefusal(Refusal):
    """A wrong key, a request that the provider rejects, or an answer that cannot be used."""


def failure_of(model: str, status: int, detail: str) -> ModelError | ModelRefusal:
    """What a provider's HTTP status means, whether LiteLLM or the sandbox's relay met it."""
    if status in (408, 504):
        return ModelTimeout(f"{model}: {detail}")
    if status == 429 or status >= 500:
        return ModelError(f"{model}: {detail}")
    key = "llm.bad_key" if status == 401 else "llm.rejected"
    return ModelRefusal(key, model=model, detail=detail)


def estimate_tokens(text: str) -> int:
    """A quarter of a token for an ASCII character and about one for a Chinese character."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return (len(text) - wide + 3) // 4 + wide
