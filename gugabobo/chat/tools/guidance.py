"""Reading and rewriting the persona and the rules."""

from gugabobo.chat import guidance
from gugabobo.chat.drafts import proposals
from gugabobo.chat.tools.tool import DRAFTED, ChatTool, Context
from gugabobo.people import Role


async def read_agent_guidance(ctx: Context, name: guidance.Name) -> str:
    """Read your persona (soul.md) or your rules (rules.md)."""
    return guidance.read(ctx.deps.services.settings, name)


async def edit_agent_guidance(ctx: Context, name: guidance.Name, content: str) -> str:
    """Draft a replacement for the whole of soul.md or rules.md, for the owner to confirm."""
    proposals.guidance_edit(ctx.deps, name, content)
    return DRAFTED


TOOLS = [ChatTool(read_agent_guidance), ChatTool(edit_agent_guidance, Role.OWNER)]
