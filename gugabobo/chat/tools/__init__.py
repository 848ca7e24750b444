"""What the agent can do. Imports Pydantic AI, so only `agent` imports this."""

from pydantic_ai import Tool

from gugabobo.chat.exchange import Exchange
from gugabobo.chat.tools.tool import ChatTool
from gugabobo.people import Role

TOOLS: list[ChatTool] = [
    # Each module of this package lists its `TOOLS`.
]


def tools_for(role: Role) -> list[Tool[Exchange]]:
    """The same list in every turn, so that the providers' prefix caches hit."""
    return [tool.build() for tool in TOOLS if role.rank >= tool.role.rank]
