"""A OneBot message is a list of typed segments, or the same written as a string of CQ codes."""

import re
from typing import Any, NamedTuple

from gugabobo.db import Json

_CODE = re.compile(r"\[CQ:([\w.-]+)((?:,[^,\[\]]*)*)\]")
_ESCAPES = {"&amp;": "&", "&#91;": "[", "&#93;": "]", "&#44;": ","}
_IN_TEXT = re.compile("&amp;|&#91;|&#93;")
_IN_VALUE = re.compile("|".join(_ESCAPES))


class Segment(NamedTuple):
    type: str
    data: Json


def read(message: Any) -> list[Segment]:
    if isinstance(message, str):
        return _read_codes(message)
    return [Segment(item["type"], item.get("data") or {}) for item in message]


def write(kind: str, **data: object) -> Json:
    return {"type": kind, "data": data}


def _read_codes(message: str) -> list[Segment]:
    texts_and_codes = _CODE.split(message)
    segments = []
    for at in range(0, len(texts_and_codes), 3):
        text, *code = texts_and_codes[at : at + 3]
        if text:
            segments.append(Segment("text", {"text": _unescape(_IN_TEXT, text)}))
        if code:
            pairs = (pair.partition("=") for pair in code[1].split(",")[1:])
            data = {name: _unescape(_IN_VALUE, value) for name, _, value in pairs}
            segments.append(Segment(code[0], data))
    return segments


def _unescape(escapes: re.Pattern[str], text: str) -> str:
    return escapes.sub(lambda found: _ESCAPES[found[0]], text)
