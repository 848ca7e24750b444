from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from gugabobo.config.settings.base import Area


class ChatSettings(Area):
    """Chat"""

    prompt_guidance_dir: Path = Path()
    """The folder with `soul.md` and `rules.md`. The built-in text stands in for a missing file."""
    prompt_guidance_max_chars: PositiveInt = 50_000
    """How much of each of those two files is read, and the longest that an edit may make it."""
    chat_streaming: bool = True
    """Show the answer as it is written, where the platform can."""
    chat_rate_per_minute: NonNegativeInt = 20
    """The most messages a minute from one person who is not an owner. 0 means no limit."""
    chat_group_rate_per_minute: NonNegativeInt = 60
    """The most messages a minute to the bot in one group, owners' aside. 0 means no limit."""
    chat_daily_quota: NonNegativeInt = 200
    """The most messages a day that the model answers for one non-owner. 0 means no limit."""
    chat_max_chars: PositiveInt = 10_000
    """The longest message that is answered."""
    chat_document_max_chars: PositiveInt = 12_000
    """How much text of one turn's documents the model reads."""
    channel_offline_seconds: PositiveFloat = 60
    """How long a channel must be offline, or back, before owners are told on the other one."""
