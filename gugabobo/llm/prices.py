"""What tokens cost, from LiteLLM's bundled table."""

from functools import lru_cache
from typing import Any

import litellm

from gugabobo.llm.usage import Usage

# Dollars a token for a model that the table lacks: those of a flagship, so the budget errs safe.
CAUTIOUS_INPUT, CAUTIOUS_OUTPUT = 5e-6, 25e-6


def facts_of(model: str) -> dict[str, Any]:
    return litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2]) or {}


@lru_cache(64)
def _rates(model: str) -> tuple[float, float, float, float]:
    known = facts_of(model)
    fresh = known.get("input_cost_per_token", CAUTIOUS_INPUT)
    return (
        fresh,
        known.get("output_cost_per_token", CAUTIOUS_OUTPUT),
        known.get("cache_read_input_token_cost") or fresh,
        known.get("cache_creation_input_token_cost") or fresh,
    )


def priced(
    model: str, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0
) -> Usage:
    """`input_tokens` includes those read from and written to the cache."""
    counts = (input_tokens - cache_read - cache_write, output_tokens, cache_read, cache_write)
    cost = sum(max(count, 0) * rate for count, rate in zip(counts, _rates(model), strict=True))
    return Usage(model, input_tokens, output_tokens, cache_read, cost)
