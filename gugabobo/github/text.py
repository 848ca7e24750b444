"""Makes text safe to post on GitHub, and marks what the bot posted."""

import re
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BODY_LIMIT = 65_536
ELLIPSIS = "\n\n…"
# A zero-width space: GitHub's syntax stops working, and the reader sees the same words.
BREAK = "\u200b"
PROBE = "\ue000"
MARKER_START = re.compile(r"<(?=!--\s*gugabobo)", re.IGNORECASE)
BLOCK_START = re.compile(r"[\r\n][ \t>]*[<\[]\Z")
_ISSUE = r"(?:[\w.-]{1,100}/[\w.-]{1,100})?\\?#\d|gh-\d|https?://\S{1,300}/(?:issues|pull)/\d|&\#"
# The break goes at the end of each match.
HAZARD = re.compile(
    "|".join(
        [
            r"(?:(?<![a-z0-9])@|&\#0*64;|&\#x0*40;|&commat;)(?=[a-z0-9&])",
            rf"(?<![a-z])(?=(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\W_]*?(?:{_ISSUE}))[cfr]",
            r"!(?=\[)",
            r"<(?=[a-z!/?])(?!https?://[^\s<>]{1,2000}>)",
            # GitHub has footnotes and our parser has not, so they could disagree on what is code.
            r"\[(?=\^)",
        ]
    ),
    re.IGNORECASE | re.ASCII,
)


def marker(kind: str, value: object = "") -> str:
    """A hidden comment. Anyone can write one, so trust it only in the bot's own posts."""
    return f"<!-- gugabobo-{kind}:{quote(str(value), safe='/:=,@#').replace('--', '-%2D')} -->"


def read_marker(body: str, kind: str) -> str | None:
    found = re.findall(rf"<!-- gugabobo-{re.escape(kind)}:(\S*) -->", body)
    return unquote(found[-1]) if found else None


def defuse(text: str, *, markdown: bool = True) -> str:
    """Text that cannot ping anyone, close an issue, load an image, hide or forge a marker.

    Code spans and fences stay as they are, so the result must begin a paragraph of its own. For a
    title, a commit message or part of a line, pass `markdown=False`: then nothing counts as code.
    """
    text = MARKER_START.sub("<" + BREAK, text)
    ends = [match.end() for match in HAZARD.finditer(text)]
    pieces = [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    has_code = markdown and ("`" in text or "~~~" in text)
    in_code = _breaks_in_code(pieces) if has_code and ends else set()
    text = pieces[0] + "".join(
        piece if index in in_code else BREAK + piece for index, piece in enumerate(pieces[1:])
    )
    return text + _closing_fence(text) if has_code else text


def fit(text: str, marker: str = "", limit: int = BODY_LIMIT) -> str:
    """The text and then the marker, within the limit and with no fence left open."""
    ending = f"\n\n{marker}" if marker else ""
    room = keep = limit - len(ending)
    body = text + _closing_fence(text) if len(text) <= room else text
    while len(body) > room and keep > 0:
        body = _cut(text[:keep]) + ELLIPSIS
        keep -= max((len(body) - room + 1) // 2, len(ELLIPSIS))
    return (body if len(body) <= room else "") + ending


def fence_for(code: str, least: int = 3) -> str:
    """A run of backticks that nothing in the code can close."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _cut(text: str) -> str:
    blocks = [(token.type, token.map[0]) for token in _parser().parse(text) if token.map]
    if not blocks or blocks[-1][0] == "fence":
        return text + _closing_fence(text)
    # The cut may have undone a code span in the last block, or fallen inside a tag.
    lines, first = re.split(r"\r\n?|\n", text), blocks[-1][1]
    return "\n".join([*lines[:first], defuse("\n".join(lines[first:]), markdown=False)])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def _breaks_in_code(pieces: list[str]) -> set[int]:
    """Parses the text with a numbered probe in place of each break, to see where each lands."""
    probed = "".join(
        f"{PROBE}{index}{PROBE}" * (index >= 0) + piece.replace(PROBE, BREAK)
        for index, piece in enumerate(pieces, -1)
    )
    tokens = [inner for outer in _parser().parse(probed) for inner in outer.children or [outer]]

    def inside(kind: str) -> set[int]:
        code = "".join(token.content for token in tokens if token.type == kind)
        return {int(index) for index in code.split(PROBE)[1::2]}

    # At the start of a line these open a block, even in the middle of a code span.
    spanned = {index for index in inside("code_inline") if not BLOCK_START.search(pieces[index])}
    return inside("fence") | spanned


def _closing_fence(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return ""
    last = _parser().parse(f"{text}\n\nafter")[-1]
    return f"\n{last.markup}" if last.type == "fence" else ""


def fenced(text: str) -> str:
    fence = fence_for(text)
    return f"{fence}\n{text}\n{fence}"
