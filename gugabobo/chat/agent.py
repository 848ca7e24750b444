"""The one agent. Imports the model libraries, so it is imported after `llm.load()`."""

from collections.abc import Callable, Sequence
from functools import cache

from pydantic_ai import Agent, AgentRunError, UsageLimits

from gugabobo.chat.exchange import Exchange
from gugabobo.chat.tools import tools_for
from gugabobo.db import Json
from gugabobo.llm import Endpoint, Meter, ModelError
from gugabobo.llm.bridge import LiteLLMModel
from gugabobo.llm.media import image
from gugabobo.llm.wire import to_history
from gugabobo.people import Role

LIMITS = UsageLimits(request_limit=8)


@cache
def _agent(role: Role) -> Agent[Exchange, str]:
    return Agent(deps_type=Exchange, tools=tools_for(role), name="gugabobo")


async def respond(
    exchange: Exchange,
    endpoint: Endpoint,
    meter: Meter,
    *,
    instructions: str,
    history: list[Json],
    prompt: str,
    images: Sequence[bytes],
    on_text: Callable[[str], None] | None,
) -> tuple[str, list[Json]]:
    """The answer, and all that the model and its tools said on the way, for later turns."""
    try:
        result = await _agent(exchange.actor.role).run(
            [prompt, *map(image, images)] if images else prompt,
            model=LiteLLMModel(endpoint, meter, history=history, on_text=on_text),
            instructions=instructions,
            deps=exchange,
            usage_limits=LIMITS,
        )
    except AgentRunError as error:
        raise ModelError(error.message) from error
    return result.output, to_history(result.new_messages()[1:])
