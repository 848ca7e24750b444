"""Messages and files to other people. Each tool only makes a draft."""

from gugabobo.chat.drafts import proposals
from gugabobo.chat.tools.tool import DRAFTED, ChatTool, Context
from gugabobo.config.platforms import platforms
from gugabobo.people import Role


def _message_tool(name: str) -> ChatTool:
    async def send(ctx: Context, recipient: str | int, content: str, is_group: bool = False) -> str:
        proposals.message(ctx.deps, name, str(recipient), content, is_group=is_group)
        return DRAFTED

    title, whom = platforms()[name].title, platforms()[name].recipients
    send.__name__ = f"send_{name}_message"
    send.__doc__ = f"Draft a {title} message to {whom}, for the owner to confirm."
    return ChatTool(send, Role.OWNER)


async def send_file_with_glitter(ctx: Context, peer: str, path: str) -> str:
    """Draft an encrypted LAN transfer, for the owner to confirm.

    Args:
        peer: A configured name, or IP[:port].
        path: A file or folder, relative to the send folder.
    """
    await proposals.file_transfer(ctx.deps, peer, path)
    return DRAFTED


TOOLS = [*map(_message_tool, platforms()), ChatTool(send_file_with_glitter, Role.OWNER)]
