"""Link codes. One exists in clear only in memory, on its way to or from a platform."""

import re
import secrets

from gugabobo.chat.phrases import simple
from gugabobo.plumbing import sha256_of

MASK = "[link code]"
COMMAND = r"(?:绑定\s?[账帐]号|/link)"
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_DASH = r" ?[-‐‑–—−] ?"
_CODE = re.compile(
    # After the command, a mistyped code counts too: it would give away most of the real one.
    rf"(?:{COMMAND}[\s:]{{0,9}}(?P<typed>GB(?:(?:{_DASH}| )?[A-Z0-9]){{8,16}}))"
    rf"|(?<![A-Z0-9])(?P<whole>GB(?:{_DASH}[A-Z0-9]{{4}}){{3}}"
    # So does one with a character dropped or doubled.
    rf"|GB(?:{_DASH}[A-Z0-9]{{3,5}}){{3}})",
    re.IGNORECASE,
)


def new() -> str:
    blocks = ("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(3))
    return "-".join(("GB", *blocks))


def digest(code: str) -> str:
    return sha256_of(re.sub("[^A-Z0-9]", "", code.upper()))


def take_out(text: str) -> tuple[str, list[str]]:
    """The text with its codes masked, and their hashes."""
    found = list(_CODE.finditer(simple(text)))
    for match in reversed(found):
        text = text[: match.start(match.lastindex or 0)] + MASK + text[match.end() :]
    return text, [digest(match["typed"] or match["whole"]) for match in found]
