"""Reading what people type: width, letter case, script and closing punctuation do not matter."""

import re
from collections.abc import Sequence

# One character for one, so that a match's positions hold in the original text too.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
# The traditional forms of the characters that commands use.
_SIMPLE = _NARROW | str.maketrans(
    "併並確認發絕綁賬帳號記請幫饋設時區錄準復暫護維刪憶銷別緩個麼這嗎沒煩對還過問題著點條話",
    "并并确认发绝绑账帐号记请帮馈设时区录准复暂护维删忆销别缓个么这吗没烦对还过问题着点条话",
)
_AFTER_WAKE_WORD = " \t\n,:;!~、。"
_CLOSING = r"[\s.!~。…]{0,30}"


def narrow(text: str) -> str:
    return text.translate(_NARROW)


def simple(text: str) -> str:
    """As a `Phrase` reads it: narrow, and with the commands' characters simplified."""
    return text.translate(_SIMPLE)


def after_wake_word(text: str, wake_words: Sequence[str]) -> str | None:
    """What follows a wake word at the start, or None if there is none."""
    plain = narrow(text := text.lstrip())
    for word in sorted(wake_words, key=len, reverse=True):
        if found := re.match(rf"@?{re.escape(narrow(word))}", plain, re.IGNORECASE):
            rest = plain[found.end() :]
            if not (re.match("[A-Za-z0-9_]", rest) and re.search("^[A-Za-z0-9]+$", word)):
                return text[len(text) - len(rest.lstrip(_AFTER_WAKE_WORD)) :]
    return None


def unnamed(pattern: str) -> str:
    """For use in a `Phrase`, whose named groups are a command's arguments."""
    return re.sub(r"\?P<\w+>", "?:", pattern)


class Phrase:
    """A pattern for a whole message. Named groups come back as they were typed."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(f"(?:{pattern}){_CLOSING}", re.IGNORECASE | re.DOTALL)

    def match(self, text: str) -> dict[str, str] | None:
        if not (found := self._pattern.fullmatch(simple(text := text.strip()))):
            return None
        named = (name for name, value in found.groupdict().items() if value is not None)
        return {name: text[slice(*found.span(name))] for name in named}
