"""An agent run that ends in a typed answer."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, cast

from pydantic_ai import Agent, AgentRunError, PromptedOutput, UsageLimits

from gugabobo.llm.bridge import LiteLLMModel
from gugabobo.llm.endpoints import Endpoint
from gugabobo.llm.failures import ModelRefusal
from gugabobo.llm.usage import Meter

T = TypeVar("T")


async def run(
    endpoint: Endpoint,
    output: type[T],
    instructions: str,
    prompt: str,
    meter: Meter,
    tools: Sequence[Callable[..., Awaitable[Any]]],
    most_requests: int,
) -> T:
    # The schema goes in the prompt, because thinking models refuse a forced tool call.
    agent: Agent[None, Any] = Agent(
        LiteLLMModel(endpoint, meter),
        output_type=str if output is str else PromptedOutput(output),
        instructions=instructions,
        tools=tools,
        name="structured",
    )
    try:
        result = await agent.run(prompt, usage_limits=UsageLimits(request_limit=most_requests))
    except AgentRunError as error:
        key = "llm.wrong_form" if "output retries" in error.message else "llm.unusable"
        raise ModelRefusal(key, model=endpoint.model, detail=error.message) from error
    return cast(T, result.output)
