"""What must not be kept, in text that did not come through the chat's intake or got past it."""

import re
from collections.abc import Callable
from functools import partial

from gugabobo.chat.linking import codes
from gugabobo.chat.masking import without_secrets
from gugabobo.chat.memory.terms import fold
from gugabobo.config import Settings
from gugabobo.config.redaction import MASK, Redactor

# The redactor knows keys by their shape. A password has none, but is introduced as one.
_GAP = r"[\s:'\"“「]{0,3}"
_IS = (
    r"(?: for \S{1,30})?\s{0,3}(?:(?:is(?: now)?|['’]s|(?:has )?changed to)\b|[:=]"
    rf"|(?:就|还|现在|已经?)?(?:是|[为為]|(?:改|[换換]|[设設]置?)[成为為]了?)){_GAP}"
)
_PASSWORD = "(?:密[码碼]|(?<![0-9])password)"
_NO_WORD = r"(?=[!-~]{4})[!-~]{0,60}[0-9_@#$%&*]"
_NO_DATE = r"(?!20[0-9]{2}(?:\s?年|[-/.][0-9]))"
_CREDENTIAL = re.compile(
    rf"(?:口令|[密秘]钥|令牌|pass(?:code|phrase)|api[ _-]?key|token|secret key){_IS}{_NO_WORD}"
    rf"|{_PASSWORD}(?:{_IS}|(?:[\s,]{{1,3}}|(?<=[码碼])){_NO_DATE}){_NO_WORD}"
    rf"|{_PASSWORD}{_IS}[!-~]{{6,200}}\W{{0,3}}$"
)


def masker(settings: Settings) -> Callable[[str], str]:
    return partial(without_secrets, Redactor(settings))


def are_in(settings: Settings, text: str) -> bool:
    masked = masker(settings)(text)
    return MASK in masked or codes.MASK in masked or bool(_CREDENTIAL.search(fold(text)))
