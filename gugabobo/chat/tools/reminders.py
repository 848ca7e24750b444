"""Reminders, and the time zone that they follow."""

from gugabobo.chat.reminders import requests, zones
from gugabobo.chat.tools.tool import ChatTool, Context


async def set_reminder(
    ctx: Context,
    text: str,
    in_minutes: float = 0,
    at: str = "",
    cron: str = "",
) -> str:
    """Remind the speaker in this chat. Give exactly one of in_minutes, at and cron.

    Args:
        text: The words that they will be sent.
        at: Their local time, like 2030-05-01T09:00.
        cron: To repeat: five cron fields in their local time, like "0 9 * * 1-5".
    """
    first = await requests.ask_for(ctx.deps, text, in_minutes=in_minutes, at=at, cron=cron)
    return f"Set for {first:%A %Y-%m-%d %H:%M} (UTC{first:%z}). A receipt follows your answer."


async def list_reminders(ctx: Context) -> str:
    """List the speaker's reminders, with their local time now."""
    return await ctx.deps.services.db.read(requests.listing, ctx.deps)


async def cancel_reminder(ctx: Context, number: int) -> str:
    """Cancel a reminder by its number in list_reminders."""
    await requests.call_off(ctx.deps, number)
    return "Cancelled, as of your answer."


async def set_timezone(ctx: Context, name: str) -> str:
    """Set the speaker's time zone, by its IANA name."""
    return await ctx.deps.job.save(requests.change_zone, ctx.deps, zones.named(name))


TOOLS = [
    ChatTool(set_reminder),
    ChatTool(list_reminders),
    ChatTool(cancel_reminder, in_order=True),
    ChatTool(set_timezone, in_order=True),
]
