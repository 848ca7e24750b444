import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gugabobo.github.text import BODY_LIMIT, BREAK, defuse, fit, marker, read_marker

MARKER = marker("review", "abc")
render = MarkdownIt("commonmark").enable("table").render


def hazards(markdown):
    """What GitHub would act on, in the rendered text outside code."""
    html = re.sub(r"<code.*?</code>", " ", render(markdown), flags=re.DOTALL)
    return re.findall(
        r"(?i)(?<![a-z0-9])@team|<img|<!--|\b(?:closes|fixed)\W+\S*(?:#|issues/)1", html
    )


@pytest.mark.parametrize(
    "text",
    [
        "请@team看看",
        "_@team_ \\@team &#64;team @&#116;eam",
        "Closes #1, FIXED: acme/web#1, **closes** https://github.test/acme/web/issues/1",
        "![a](https://outside.test/a.png) <IMG src=//outside.test>",
        "![a][b]\n\n[b]: https://outside.test/a.png",
        "`unclosed\n\n@team`",
        "\\`@team`",
        "a | b\n-|-\n`x | @team`",
        "- ```\n@team\n```",
        "`a span\n<!-- that is none\nafter all`",
        "<div>\n`@team`",
        MARKER,
    ],
)
def test_nothing_pings_closes_loads_or_hides(text):
    assert hazards(text)
    assert not hazards(defuse(text))
    assert defuse(text).replace(BREAK, "").startswith(text)


@pytest.mark.parametrize(
    "text",
    [
        "Use `@property`, ``a`<b>`` and `![x](y)`",
        "```suggestion\n@cache\ndef f() -> List<int>: ...  # fixes #1\n```",
        "1. Step\n   ~~~\n   @cache\n   ~~~",
        "Write to me@example.test about #1 if a < b, or see <https://example.test/a>",
    ],
)
def test_code_and_harmless_text_stay_as_they_are(text):
    assert defuse(text) == text


def test_in_a_commit_message_nothing_counts_as_code():
    assert "closes" not in defuse("`closes #1`", markdown=False)


def test_a_marker_carries_any_value_and_cannot_be_forged_even_in_code():
    assert read_marker(f"Text {marker('claim', '中 --> x')}", "claim") == "中 --> x"
    assert MARKER == "<!-- gugabobo-review:abc -->"
    assert read_marker(MARKER, "claim") is None
    assert read_marker(defuse(f"`{MARKER}`\n```\n{MARKER}\n```"), "review") is None


def test_a_long_body_keeps_its_marker_outside_the_fence():
    body = fit("Summary\n\n````python\n" + "代码\n" * 25_000, MARKER)
    assert BODY_LIMIT - 100 < len(body) <= BODY_LIMIT
    assert render(body).endswith(f"</pre>\n<p>…</p>\n{MARKER}")
    assert fit("Short", MARKER) == f"Short\n\n{MARKER}"


def test_a_cut_just_after_a_fence_opens_no_other_and_frees_no_mention():
    body = fit("```\na\n\nb\n```\nSee `@team " + "word " * 50 + "`", MARKER, 100)
    assert hazards(body) == ["<!--"]
    assert render(body).endswith(MARKER)


PIECES = ["@team", "![a](b)", "<img ", "<!--", "closes #1", "`", "``", "```", "~~~", "\n", "\n\n"]
PIECES += [" ", "    ", "- ", "> ", "|", "-|-", "\\", "[", "](", ")", '"', "\r", "word"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(40, 140))
def test_no_mix_of_markup_or_cut_lets_anything_through(text, limit):
    body = fit(defuse(text), MARKER, limit)
    assert len(body) <= limit
    assert hazards(body) == ["<!--"]
    assert render(body).endswith(MARKER)
