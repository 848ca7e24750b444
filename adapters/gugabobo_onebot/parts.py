"""From an `Outbound` to parts that QQ takes. A part holds plain text, never a CQ code."""

from collections.abc import Iterator

from gugabobo.db import Json
from gugabobo.messaging import Address, Outbound
from gugabobo_onebot.plain import readable
from gugabobo_onebot.settings import QQSettings

MOST_FORWARDED = 4
"""Pieces in one forward message. QQ refuses large ones."""
_BREAKS = ("\n\n", "\n", "。", ". ", "！", "？", "，", " ")
_JOINERS = "\u200d\ufe0f"


def parts_of(settings: QQSettings, to: Address, message: Outbound) -> list[Json]:
    text = readable(message.text) if message.markdown else message.text
    text = "\n".join([text, *message.links])
    texts = [piece for piece in pieces(text, settings.qq_message_max_chars) if piece.strip()]
    parts: list[Json]
    if to.is_group and message.markdown and 0 < settings.qq_forward_chars < len(text):
        starts = range(0, len(texts), MOST_FORWARDED)
        parts = [{"forward": texts[at : at + MOST_FORWARDED]} for at in starts]
    else:
        parts = [{"text": piece} for piece in texts]
        if parts and to.is_group and message.reply_to:
            parts[0]["reply_to"] = message.reply_to
        if parts and to.is_group and message.mention:
            parts[0] |= {"at": message.mention.user_id, "text": f" {texts[0]}"}
    if message.document:
        parts.append({"document": message.document.model_dump()})
    return parts or [{"text": "…"}]


def pieces(text: str, most: int) -> Iterator[str]:
    """Cuts at the best break in the second half of each piece. Joined, they are the text."""
    start = 0
    while len(text) - start > most:
        end = _cut(text, start + most // 2, start + most)
        yield text[start:end]
        start = end
    yield text[start:]


def _cut(text: str, earliest: int, latest: int) -> int:
    for mark in _BREAKS:
        if (at := text.rfind(mark, earliest, latest)) >= 0:
            return at + len(mark)
    outside_an_emoji = (
        at
        for at in range(latest, earliest, -1)
        if text[at] not in _JOINERS and text[at - 1] != "\u200d"
    )
    return next(outside_an_emoji, latest)
