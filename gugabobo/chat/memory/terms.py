"""Text as search terms: English stems, and Chinese characters alone and in pairs.

Pairs find every word of two or more characters, new names included, and need no dictionary.
"""

import re
import unicodedata
from functools import lru_cache
from operator import add

import Stemmer

LONGEST_TEXT = 20_000
LONGEST_WORD = 48
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_SPACED = f"[^\\W_{_UNSPACED}]"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|({_SPACED}+)")
_APART = f"(?:(?<!{_SPACED})|(?!{_SPACED}))"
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
    """Each term once, in the order of the text. The commonest words are left out."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text[:LONGEST_TEXT])):
        if run:
            found += map(add, run, run[1:])
            found += run
        elif word not in _FILLER:
            found.append(_stem(word[:LONGEST_WORD]))
    return [term for term in dict.fromkeys(found) if term not in _FILLER]


def holds(text: str, words: str) -> bool:
    """As they stand, and not as part of other words: `tea` is not in `team`."""
    return bool(re.search(_APART + re.escape(fold(words)) + _APART, fold(text)))


def is_character(term: str) -> bool:
    return len(term) == 1 and term >= "\u3040"
