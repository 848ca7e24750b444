"""The persona and the rules, read afresh for every turn."""

from gugabobo.config import Settings
from gugabobo.config.bundled import bundled

FILES = ("soul.md", "rules.md")


def read(settings: Settings, name: str) -> str:
    path = settings.prompt_guidance_dir / name
    text = (path if path.exists() else bundled(name)).read_text("utf-8-sig")
    return text[: settings.prompt_guidance_max_chars]
