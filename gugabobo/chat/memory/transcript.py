"""Stored messages as lines for a model to read."""

from gugabobo.config import Settings
from gugabobo.db import Json


def excerpt(text: str, longest: int) -> str:
    """On one line, so that stored text cannot pose as another entry or speaker."""
    return " ".join(text[:longest].split()) + ("…" if len(text) > longest else "")


def line(settings: Settings, message: Json, longest: int) -> str:
    day = message["created_at"].astimezone(settings.timezone).date()
    speaker = f"{message['role']} {excerpt(message['name'], 60)}".strip()
    return f"[{day}] {speaker}: {excerpt(message['content'], longest)}"
