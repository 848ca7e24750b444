"""Text as search terms: English stems, and Chinese characters alone and in pairs.

Pairs find every word of two or more characters, new names included, and need no dictionary.
"""

import re
import unicodedata
from datetime import datetime
from functools import lru_cache
from operator import add

import Stemmer

LONGEST_TEXT = 20_000
LONGEST_WORD = 48
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")


def _words(text: str) -> list[str]:
    return text.split()


_FILLER = frozenset(
    _words(
        """a about after also am an and any are as at be been before being both but by can could d
        did do does doing during for from had has have having he her hers him his how i if in into
        is it its ll m me might my of on or our re s she should so some t than that the their them
        then there these they this those to us ve was we were what when where which who whom whose
        why will with would you your
        的 了 是 在 我 你 他 她 它 们 吗 呢 吧 啊 呀 么 什 这 那 哪 个 有 和 就 都 也 还 着 过 得 来
        我们 你们 他们 什么 怎么 哪里 哪个 哪儿 这个 那个 一个 一下 我的 你的 是什 么时 时候 来着
        是不 不是 有没 没有 记得 还记 之前 说过"""
    )
)
# What a stemmer cannot know. Each group is a word, then its irregular forms.
_IRREGULAR = {
    form: group.partition(":")[0]
    for group in _words(
        """become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
        catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drink:drank,drunk
        drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
        fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten give:gave,given
        go:went,gone,goes grow:grew,grown hear:heard hold:held keep:kept know:knew,known lead:led
        lend:lent lose:lost make:made man:men mean:meant meet:met pay:paid person:people
        ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung
        sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen
        swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown
        tooth:teeth understand:understood wake:woke wear:wore,worn win:won woman:women
        write:wrote,written"""
    )
    for form in group.partition(":")[2].split(",")
}
_MONTHS = _words(
    "january february march april may june july august september october november december"
)
_MONTH = "|".join(_MONTHS)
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


def fold(text: str) -> str:
    """Without letter case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


@lru_cache(8192)
def _stem(word: str) -> str:
    # A stemmer cannot be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(_IRREGULAR.get(word, word)))


def of_text(text: str) -> list[str]:
    """Each term once, in the order of the text."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text[:LONGEST_TEXT])):
        if run:
            found += map(add, run, run[1:])
            found += run
        elif word not in _FILLER:
            found.append(_stem(word[:LONGEST_WORD]))
    return [term for term in dict.fromkeys(found) if term not in _FILLER]


def is_character(term: str) -> bool:
    return len(term) == 1 and term >= "\u3040"


def of_speaker(name: str) -> list[str]:
    return [f"@{term}" for term in of_text(name) if len(name) == 1 or not is_character(term)]


def of_time(moment: datetime) -> list[str]:
    return [f"#{moment.year}", f"#{moment.month}/", f"#{moment.month}/{moment.day}"]


def of_dates_in(query: str) -> list[str]:
    """The terms, as `of_time` gives them, of the dates that a query names."""
    query = fold(query)
    found = [f"#{year}" for year in re.findall(r"\b20\d\d\b", query, re.ASCII)]
    for date in (date for pattern in _DATES for date in pattern.finditer(query)):
        named = date["month"]
        month = int(named) if named.isdigit() else _MONTHS.index(named) + 1
        found += [f"#{month}/", f"#{month}/{int(date['day'])}"] if date["day"] else [f"#{month}/"]
    return list(dict.fromkeys(found))
