"""Stored messages as lines for a model to read."""

from gugabobo.config import Settings
from gugabobo.db import Json
from gugabobo.locales import LANGUAGE_NAMES, Catalog


def excerpt(text: str, longest: int) -> str:
    """On one line, so that stored text cannot pose as another entry or speaker."""
    return " ".join(text[:longest].split()) + ("…" if len(text) > longest else "")


def is_left_out(wire: list[Json]) -> bool:
    """A message that a provider refused is kept, but would spoil any prompt that quoted it."""
    marks = [Catalog(language)("prompt.left_out") for language in LANGUAGE_NAMES]
    return len(wire) == 1 and wire[0].get("content") in marks


def line(settings: Settings, message: Json, longest: int) -> str:
    day = message["created_at"].astimezone(settings.timezone).date()
    speaker = f"{message['role']} {excerpt(message['name'], 60)}".strip()
    return f"[{day}] {speaker}: {excerpt(message['content'], longest)}"
