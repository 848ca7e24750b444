"""Commands in GitHub comments. One starts a line of the writer's own words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from gugabobo.config.policy.routing import Trigger

_RUN = re.compile(r"/gugabobo run\b(?!-)(?: @?([\w-]+))?")
_CANCEL = re.compile(r"/(?:gugabobo )?cancel(?![\w-])", re.ASCII)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _own_lines(body: str) -> Iterator[str]:
    """Not those in quotations, code blocks or HTML."""
    from markdown_it import MarkdownIt

    quoted = 0
    for token in MarkdownIt().parse(body.lstrip("\ufeff")):
        quoted += token.nesting if token.tag == "blockquote" else 0
        if token.type == "inline" and not quoted:
            yield from map(_plain, token.content.splitlines())


def trigger(body: str, triggers: Sequence[Trigger]) -> Trigger | None:
    """The longest pattern wins, so `@reviewer review` is not taken for `@reviewer`."""
    ranked = sorted(triggers, key=lambda item: -len(item.pattern))
    for line in _own_lines(body):
        for item in ranked:
            if re.match(rf"{re.escape(_plain(item.pattern))}(?![\w/-])", line, re.ASCII):
                return item
        if run := _RUN.match(line):
            return Trigger.model_construct(pattern=run[0], agent=run[1])
    return None


def cancels(body: str) -> bool:
    return any(map(_CANCEL.match, _own_lines(body)))
