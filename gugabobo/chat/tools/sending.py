"""Messages and files to other people. Each tool only makes a draft."""

from gugabobo.chat.drafts import proposals
from gugabobo.chat.tools.tool import DRAFTED, ChatTool, Context
from gugabobo.people import Role


async def send_qq_message(
    ctx: Context, recipient: str | int, content: str, is_group: bool = False
) -> str:
    """Draft a message to a QQ number (or a group number), for the owner to confirm."""
    proposals.qq_message(ctx.deps, str(recipient), content, is_group=is_group)
    return DRAFTED


async def send_telegram_message(ctx: Context, recipient: str | int, content: str) -> str:
    """Draft a message to a Telegram user id, group id or @channel, for the owner to confirm."""
    proposals.telegram_message(ctx.deps, str(recipient), content)
    return DRAFTED


async def send_file_with_glitter(ctx: Context, peer: str, path: str) -> str:
    """Draft an encrypted LAN transfer, for the owner to confirm.

    Args:
        peer: A configured name, or IP[:port].
        path: A file or folder, relative to the send folder.
    """
    await proposals.file_transfer(ctx.deps, peer, path)
    return DRAFTED


TOOLS = [
    ChatTool(tool, Role.OWNER)
    for tool in (send_qq_message, send_telegram_message, send_file_with_glitter)
]
