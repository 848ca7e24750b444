"""Terms for what a message is, beside what it says: whose, of what day, and of what shape."""

import re
from datetime import date

from gugabobo.chat.memory.terms import LONGEST_TEXT, fold, is_character, of_text
from gugabobo.llm import estimate_tokens

ASKS, ENDS_ASKING, TELLS_TIME, LONG, VERY_LONG = SHAPES = (
    "~asks",
    "~ends-asking",
    "~tells-time",
    "~long",
    "~very-long",
)
LONG_TOKENS, VERY_LONG_TOKENS = 120, 400
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|recently|last|next|week|weekend|month|year)s?\b"
    r"|[昨今明前后][天晚年]|[上下这本]个?(?:周|月|星期)|去年|周[一二三四五六日末]|最近|月[0-9]+[日号]",
    re.ASCII,
)
_WHEN = re.compile(r"^\W*(?:when|how long)\b|什么时候|啥时候|哪天|哪一?年|几月|几号|多久")
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\b\d{4}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
        r"(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b",
        rf"\b(?P<month>{_MONTH}) {_DAY}\b",
        rf"(?:\b(?:in|of|last) |\b(?!may (?!\d)))(?P<month>{_MONTH})\b(?P<day>)",
    )
]


def of_speaker(name: str) -> list[str]:
    return [f"@{term}" for term in of_text(name) if len(name) == 1 or not is_character(term)]


def of_time(day: date) -> list[str]:
    return [f"#{day.year}", f"#{day.month}/", f"#{day.month}/{day.day}"]


def of_dates_in(query: str) -> list[str]:
    """The terms, as `of_time` gives them, of the dates that a query names."""
    query = fold(query)
    found = [f"#{year}" for year in re.findall(r"\b20\d\d\b", query, re.ASCII)]
    for said in (said for pattern in _DATES for said in pattern.finditer(query)):
        named = said["month"]
        month = int(named) if named.isdigit() else _MONTH.split("|").index(named) + 1
        found += [f"#{month}/", f"#{month}/{int(said['day'])}"] if said["day"] else [f"#{month}/"]
    return list(dict.fromkeys(found))


def of_shape(text: str) -> list[str]:
    tokens = estimate_tokens(text := fold(text[:LONGEST_TEXT]).rstrip())
    holds = {
        ASKS: "?" in text or "吗" in text,
        ENDS_ASKING: text.endswith(("?", "吗")),
        TELLS_TIME: _TIME_WORD.search(text),
        LONG: tokens > LONG_TOKENS,
        VERY_LONG: tokens > VERY_LONG_TOKENS,
    }
    return [shape for shape, found in holds.items() if found]


def asks_when(query: str) -> bool:
    return bool(_WHEN.search(fold(query)))
