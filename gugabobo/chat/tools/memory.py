"""The model names no conversation, so it can search only the one that it is in."""

from gugabobo.chat.memory import memories, search
from gugabobo.chat.memory.transcript import excerpt, line
from gugabobo.chat.tools.tool import ChatTool, Context
from gugabobo.db import Tx
from gugabobo.untrusted import untrusted

RESULTS = 10
LONGEST_RESULT = 1000


async def search_memory(ctx: Context, query: str) -> str:
    """Search this conversation's whole history and long-term memories.

    Args:
        query: Likely words, in the language of the chat. It may name a speaker or a date.
    """
    services, conversation = ctx.deps.services, ctx.deps.conversation

    def find(tx: Tx) -> list[str]:
        kept = memories.search(tx, conversation, query, RESULTS)
        said = search.fit_for_a_model(tx, search.messages(tx, conversation, query, RESULTS))
        return [
            *(f"memory: {excerpt(memory.content, LONGEST_RESULT)}" for memory in kept),
            *(line(services.settings, message, LONGEST_RESULT) for message in said),
        ]

    if not (found := await services.db.read(find)):
        return "Nothing matches. Other words may."
    return untrusted("this conversation's past", "\n".join(found), 3 * RESULTS * LONGEST_RESULT)


TOOLS = [ChatTool(search_memory)]
