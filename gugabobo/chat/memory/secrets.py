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
_IS = r"\s{0,3}(?:is\b|是|为|[:=])[\s:'\"“「]{0,3}"
_CREDENTIAL = re.compile(
    rf"(?:密码|口令|[密秘]钥|令牌|pass(?:word|code|phrase)|api[ _-]?key|token|secret key){_IS}"
    r"(?=[!-~]{4})[!-~]{0,60}[0-9_@#$%&*]"
    rf"|(?:密码|password){_IS}[!-~]{{6,200}}\W{{0,3}}$"
)


def masker(settings: Settings) -> Callable[[str], str]:
    return partial(without_secrets, Redactor(settings))


def are_in(settings: Settings, text: str) -> bool:
    masked = masker(settings)(text)
    return MASK in masked or codes.MASK in masked or bool(_CREDENTIAL.search(fold(text)))
