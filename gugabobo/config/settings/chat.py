from pathlib import Path

from pydantic import PositiveInt

from gugabobo.config.settings.base import Area


class ChatSettings(Area):
    """Chat"""

    prompt_guidance_dir: Path = Path()
    """The folder with `soul.md` and `rules.md`. The built-in text stands in for a missing file."""
    prompt_guidance_max_chars: PositiveInt = 50_000
    """The longest that each of those two files may be."""
