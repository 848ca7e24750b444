"""Keeps credentials out of whatever is stored, logged, sent or shown to a model."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from pydantic import SecretStr

from gugabobo.config import admin_token
from gugabobo.config.settings import Settings
from gugabobo.errors import Refusal

MASK = "[redacted]"
# A shorter value would also match ordinary words.
SHORTEST_SECRET = 8
# An error's text may have been cut in the middle of a key, and this much of one gives it away.
TELLING_START = 20
# As SQLAlchemy reads an address: `urlsplit` refuses or cuts short many a real password.
_PASSWORD = re.compile("://[^:/]*:(.*)@")
LOGIN = re.compile(r"(?<=://)[^/\s]+(?=@)")
"""In a URL: `name:password`, or a token alone."""
NAMED_AS_SECRET = re.compile(r"""(?:token|password|secret|auth)\w*=["']?([^\s"']+)""", re.I)
"""For a setting that holds `NAME=value` pairs. It is too wide a net for text in general."""
_START = r"(?<![A-Za-z0-9_-])"
_BASE64 = r"A-Za-z0-9+/=\s\\"
# In a diff that removes the key, each of its lines starts with a minus. The group is bounded
# because each repeat of one takes memory.
_KEY_BODY = rf"(?:[{_BASE64}]|(?<=\s)-(?!-)){{40}}[{_BASE64}-]*?(?=-----|[^{_BASE64}-]|\Z)"
KNOWN_SHAPES = (
    _START + r"sk-[A-Za-z0-9_-]{20,}",
    _START + r"gh[pousr]_[A-Za-z0-9_.-]{30,}",
    _START + r"github_pat_[A-Za-z0-9_]{30,}",
    _START + r"xox[abprs]-[A-Za-z0-9-]{20,}",
    _START + r"glsa_[A-Za-z0-9_]{30,}",
    r"gb[ap]_[0-9a-f]{48}",
    _START + r"AKIA[0-9A-Z]{16}",
    _START + r"AIza[A-Za-z0-9_-]{35}",
    r"(?<![0-9])[0-9]{6,12}:AA[A-Za-z0-9_-]{30,}",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----" + _KEY_BODY + r"(?:-{5,6}END [A-Z ]+-----)?",
)


class Redactor:
    """Masks the configured secrets, the admin token, and anything shaped like a well-known key."""

    def __init__(self, settings: Settings, *more: str) -> None:
        values = [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]
        with suppress(OSError, Refusal):  # One that cannot be read here lets nobody in here either.
            values.append(admin_token.stored(settings))
        written = [found[1] for value in values if (found := _PASSWORD.search(value))]
        passwords = [*written, *map(unquote, written)]
        exact = {value for value in (*values, *passwords, *more) if len(value) >= SHORTEST_SECRET}
        longest_first = [re.escape(value) for value in sorted(exact, key=len, reverse=True)]
        keys = (value for value in exact if len(value) > TELLING_START and "://" not in value)
        cut_short = [re.escape(key[:TELLING_START]) + "[A-Za-z0-9_-]*" for key in keys]
        self._pattern = re.compile("|".join([*longest_first, *cut_short, *KNOWN_SHAPES]))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)


def throughout(redact: Callable[[str], str], data: Any, but: Collection[str] = ()) -> Any:
    """A copy of JSON data with every string masked, except under the keys in `but`."""
    if isinstance(data, dict):
        return {k: v if k in but else throughout(redact, v, but) for k, v in data.items()}
    if isinstance(data, list):
        return [throughout(redact, item, but) for item in data]
    return redact(data) if isinstance(data, str) else data
