"""Scores messages against a query, in the manner of BM25F.

In a chat the words that find a message are often in the one before it, so a term also counts for
the messages around it. Rare terms pick a few places, and only those are scored in full, which
keeps the cost nearly flat as a conversation grows.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import log

from gugabobo.chat.memory import terms, traits
from gugabobo.chat.memory.index import Index

LONGEST_QUERY = 2000
TERMS_LOOKED_UP = 48
TERMS_SCORED = 12
MOST_POSTINGS = 40_000
MOST_MATCHES = 4000
NEIGHBOURS = 2
REACH = 8


@dataclass(frozen=True)
class Weights:
    """A term in the message itself counts as 1."""

    saturation: float = 0.4
    previous: float = 0.25
    question: float = 0.6
    """Added when the previous message asked something."""
    following: float = 0.25
    second_previous: float = 0.3
    second_following: float = 0.1
    nearby: float = 0.04
    date: float = 1.5
    speaker: float = 1.4
    ends_asking: float = 0.85
    tells_time: float = 1.1
    answers_when: float = 1.5
    long: float = 0.8
    name: float = 0.15
    """A speaker's name in a text is mostly a greeting."""
    character: float = 0.5
    """A Chinese character alone says less than a pair."""


WEIGHTS = Weights()


@dataclass(frozen=True)
class Query:
    words: list[str]
    dates: list[str]
    asks_when: bool

    @classmethod
    def of(cls, text: str) -> "Query":
        text = text[-LONGEST_QUERY:]
        words = sorted(terms.of_text(text), key=terms.is_character)[:TERMS_LOOKED_UP]
        return cls(words, traits.of_dates_in(text)[:TERMS_SCORED], traits.asks_when(text))

    @property
    def names(self) -> list[str]:
        return [f"@{word}" for word in self.words]

    @property
    def terms(self) -> set[str]:
        return {*self.words, *self.names, *self.dates, *traits.SHAPES}

    @property
    def is_one_word(self) -> bool:
        return not self.dates and sum(not terms.is_character(word) for word in self.words) <= 1


def rarity(holders: int, among: int) -> float:
    return log(1 + (max(among - holders, 0) + 0.5) / (holders + 0.5))


def _holds(positions: Sequence[int], position: int) -> bool:
    at = bisect_left(positions, position)
    return at < len(positions) and positions[at] == position


def _best_matches(index: Index, worth: dict[str, float], span: range, count: int) -> list[int]:
    """By their own terms alone. Once there are enough matches, a commoner term adds no more."""
    scores: dict[int, float] = {}
    unread = MOST_POSTINGS
    for term, value in worth.items():
        positions = index[term]
        start, end = bisect_left(positions, span.start), bisect_left(positions, span.stop)
        positions = positions[max(start, end - unread) : end]
        unread -= len(positions)
        better = {at: scores[at] + value for at in scores.keys() & positions}
        if (room := MOST_MATCHES - len(scores)) > 0:
            scores = dict.fromkeys(positions[-room:], value) | scores
        scores |= better
    return [at for _, at in nlargest(count, zip(scores.values(), scores, strict=True))]


def _add_words(
    scores: dict[int, float], index: Index, worth: dict[str, float], weights: Weights
) -> None:
    near = [weights.second_previous, weights.previous, 1, weights.following]
    far = [weights.nearby] * (REACH - NEIGHBOURS)
    usual = [*far, *near, weights.second_following, *far]
    answering = usual.copy()
    answering[REACH - 1] += weights.question
    asks, saturation = index.get(traits.ASKS, ()), weights.saturation
    places = [
        (at, at - REACH, answering if _holds(asks, at - 1) else usual) for at in sorted(scores)
    ]
    for term, value in worth.items():
        positions, start = index[term], 0
        end, value = len(positions), value * (1 + saturation)
        for at, first, kernel in places:
            start = cursor = bisect_left(positions, first, start)
            count = 0.0
            while cursor < end and (offset := positions[cursor] - first) <= 2 * REACH:
                count += kernel[offset]
                cursor += 1
            if count:
                scores[at] += value * count / (count + saturation)


def rank(
    query: Query, index: Index, size: int, span: range, limit: int, weights: Weights = WEIGHTS
) -> list[tuple[float, int]]:
    """The scores and positions of the best messages in `span`. Of equals, the newer wins."""

    def worth_of(term: str) -> float:
        value = rarity(len(index[term]), size) * (weights.name if f"@{term}" in index else 1)
        return value * (weights.character if terms.is_character(term) else 1)

    def best_first(worth: dict[str, float]) -> dict[str, float]:
        return {term: worth[term] for term in nlargest(TERMS_SCORED, worth, key=worth.__getitem__)}

    words = best_first({word: worth_of(word) for word in query.words if word in index})
    dates = {date: worth_of(date) * weights.date for date in query.dates if date in index}
    matches = _best_matches(index, best_first(words | dates), span, limit + 30)
    # Whoever looks for one word wants the messages that hold it.
    around = [0] if query.is_one_word else range(-NEIGHBOURS, NEIGHBOURS + 1)
    scores = {at + step: 0.0 for at in matches for step in around if at + step in span}
    _add_words(scores, index, words, weights)

    timely = weights.answers_when if query.asks_when else weights.tells_time
    factors = {traits.ENDS_ASKING: weights.ends_asking, traits.TELLS_TIME: timely}
    factors |= {traits.LONG: weights.long, traits.VERY_LONG: weights.long}
    shapes = [(index[shape], factor) for shape, factor in factors.items() if shape in index]
    speakers = [index[name] for name in query.names if name in index]
    for at, score in scores.items():
        for date, value in dates.items():
            score += value * _holds(index[date], at)
        for positions, factor in shapes:
            score *= factor if _holds(positions, at) else 1
        named = speakers and any(_holds(positions, at) for positions in speakers)
        scores[at] = score * weights.speaker if named else score
    return nlargest(limit, zip(scores.values(), scores, strict=True))
