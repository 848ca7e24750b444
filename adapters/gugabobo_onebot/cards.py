"""The words of a shared card: a page, a video or a mini program, which QQ sends as JSON."""

import json

from gugabobo.plumbing import pick

LONGEST_FIELD = 500
_FIELDS = ("title", "desc", "jumpUrl", "qqdocurl", "link")


def as_text(data: str) -> str | None:
    """None for one with nothing to read. Each app has its own key under `meta`, and every card a
    `prompt`, the line that the chat list shows."""
    try:
        card = json.loads(data)
    except (ValueError, RecursionError):
        return None
    meta = pick(card, "meta")
    detail = next(iter(meta.values()), None) if isinstance(meta, dict) else None
    words = _words(detail, *_FIELDS) or _words(card, "prompt")
    return f"[card] {words}" if words else None


def _words(data: object, *fields: str) -> str:
    values = (pick(data, field) for field in fields)
    texts = (" ".join(value.split())[:LONGEST_FIELD] for value in values if isinstance(value, str))
    return " | ".join(dict.fromkeys(filter(None, texts)))
