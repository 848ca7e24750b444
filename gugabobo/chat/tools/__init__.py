"""What the agent can do. Imports Pydantic AI, so only `agent` imports this."""

from pydantic_ai import Tool

from gugabobo.chat.exchange import Exchange
from gugabobo.people import Role


def tools_for(role: Role) -> list[Tool[Exchange]]:
    return []
