"""What the agent can do. Imports Pydantic AI, so only `agent` imports this."""

from pydantic_ai import Tool

from gugabobo.chat.exchange import Exchange
from gugabobo.chat.tools import guidance, memory, reminders, sending, skills, steam, work, x_posts
from gugabobo.chat.tools.tool import ChatTool
from gugabobo.people import Role

TOOLS: list[ChatTool] = [
    *memory.TOOLS,
    *reminders.TOOLS,
    *steam.TOOLS,
    *x_posts.TOOLS,
    *skills.TOOLS,
    *guidance.TOOLS,
    *sending.TOOLS,
    *work.TOOLS,
]


def tools_for(role: Role) -> list[Tool[Exchange]]:
    """The same list in every turn, so that the providers' prefix caches hit."""
    return [tool.build() for tool in TOOLS if role.rank >= tool.role.rank]
