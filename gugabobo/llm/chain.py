"""The code chain moves on after a timeout and nothing else, so a broken provider cannot hide."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from gugabobo.llm.endpoints import Endpoint
from gugabobo.llm.failures import ModelTimeout
from gugabobo.llm.loading import load
from gugabobo.llm.usage import Meter

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class Answer(Generic[T]):
    output: T
    endpoint: Endpoint


async def first_in_time(
    chain: Sequence[Endpoint], attempt: Callable[[Endpoint], Awaitable[T]]
) -> Answer[T]:
    for endpoint in chain[:-1]:
        try:
            return Answer(await attempt(endpoint), endpoint)
        except ModelTimeout:
            log.warning("%s timed out; asking the next model", endpoint.model)
    return Answer(await attempt(chain[-1]), chain[-1])


async def ask(
    chain: Sequence[Endpoint],
    output: type[T],
    *,
    instructions: str,
    prompt: str,
    meter: Meter,
    tools: Sequence[Callable[..., Awaitable[Any]]] = (),
    most_requests: int = 12,
) -> Answer[T]:
    """One typed answer. `output` is `str` or a Pydantic model; tools are plain async functions."""
    await load()
    from gugabobo.llm.structured import run

    return await first_in_time(
        chain,
        lambda endpoint: run(endpoint, output, instructions, prompt, meter, tools, most_requests),
    )
