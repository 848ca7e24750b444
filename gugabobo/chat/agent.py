"""The one agent. Imports the model libraries, so it is imported after `llm.load()`."""

from functools import cache

from pydantic_ai import Agent, AgentRunError, UsageLimits

from gugabobo.chat.exchange import Exchange
from gugabobo.chat.tools import tools_for
from gugabobo.db import Json
from gugabobo.llm import Meter, ModelError, chat_endpoint
from gugabobo.llm.bridge import LiteLLMModel
from gugabobo.llm.wire import to_wire
from gugabobo.people import Role

LIMITS = UsageLimits(request_limit=8)


@cache
def _agent(role: Role) -> Agent[Exchange, str]:
    return Agent(deps_type=Exchange, tools=tools_for(role), name="gugabobo")


async def respond(
    exchange: Exchange, instructions: str, history: list[Json], prompt: str, meter: Meter
) -> tuple[str, list[Json]]:
    """The answer, and all that the model and its tools said on the way, for later turns."""
    model = LiteLLMModel(chat_endpoint(exchange.services.settings), meter, history=history)
    try:
        result = await _agent(exchange.actor.role).run(
            prompt, model=model, instructions=instructions, deps=exchange, usage_limits=LIMITS
        )
    except AgentRunError as error:
        raise ModelError(error.message) from error
    return result.output, to_wire(result.new_messages()[1:])
