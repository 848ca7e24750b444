import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gugabobo.messaging import Outbound
from gugabobo_telegram.rendering import render
from tests.fakes.telegram.rules import checked_text

SCRAPS = [
    *("word ", "汉字", "😀", "👩‍👩‍👧", "a_b ", "1<2 ", "\n", "\n\n", " ", "<div>", "</b>", "&"),
    *("**", "*", "`", "\n```py\n", "\n```\n", "\n> ", "\n- ", "\n# ", "||", "~~", "$"),
    *("[link](https://example.org)", "[file](src/a.py)", "\n|a|b|\n|-|-|\n|😀|2|\n"),
]
runs = st.tuples(st.sampled_from(SCRAPS), st.sampled_from([1, 1, 1, 2, 40]))
filler = st.sampled_from(["😀" * 2047, "汉" * 4090, "line\n" * 810])
texts = st.lists(runs.map(lambda run: run[0] * run[1]) | filler, max_size=12).map("".join)


def shown(text, **how):
    parts = render(Outbound(text=text, **how))
    for part in parts:
        checked_text(part["text"], part["entities"])
    return "".join(part["text"] for part in parts)


@settings(deadline=None, derandomize=True, database=None)
@given(texts)
def test_plain_text_is_split_into_valid_parts_letter_for_letter(text):
    assert "".join(shown(text).split()) == "".join(text.split())


@settings(deadline=None, derandomize=True, database=None, max_examples=200)
@given(texts)
def test_markdown_is_split_into_valid_parts_that_keep_its_words(text):
    seen = shown(text, markdown=True)
    assert bool(seen) == bool(text.strip())
    # Words after a fence name its language, and cells past a table's width are not part of it.
    if "```" not in text and "|" not in text:
        for letter in "汉😀<":
            assert seen.count(letter) == text.count(letter)


@pytest.mark.parametrize(
    "text",
    [
        "Use List<String> or Map<K, V>",
        "<div>\nhello\n</div>",
        "a_b and c_d, 1<2 and 3>2",
        "It costs $5, or $10 for two",
        "好呀~明天见~",
        "~~~好呀",
        "if a || b || c",
        "2*3*4 = 24 and (a+b)*c*(d)",
        "x**2 + y**2",
        "Define __init__ in __main__.py",
        r"C:\Users\me",
    ],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert shown(text, markdown=True) == text


@pytest.mark.parametrize(
    ("before", "bold", "after"),
    [
        ("", "注意：", "这是"),
        ("他说", "“你好”", "就走了"),
        ("涨了", "50%", "左右"),
        ("", "a", " b"),
    ],
)
def test_bold_needs_no_space_beside_it(before, bold, after):
    (part,) = render(Outbound(text=f"{before}**{bold}**{after}", markdown=True))
    assert part["text"] == before + bold + after
    assert part["entities"] == [{"type": "bold", "offset": len(before), "length": len(bold)}]


def test_a_link_keeps_its_address():
    (part,) = render(Outbound(text=f"[it]({(url := 'https://a.org/__init__.py')})", markdown=True))
    assert part["entities"][0]["url"] == url


def test_code_is_not_taken_for_latex():
    assert shown(r"`s/\(\beta\)/<\1>/`", markdown=True) == r"s/\(\beta\)/<\1>/"


def test_a_link_that_telegram_cannot_open_keeps_the_rest_formatted():
    (part,) = render(Outbound(text="**See** [a.py](src/a.py)", markdown=True))
    assert [entity["type"] for entity in part["entities"]] == ["bold"]


def test_a_link_after_a_hundred_bold_words_keeps_its_address():
    text = "**word** and " * 120 + "[source](https://example.org)"
    (part,) = render(Outbound(text=text, markdown=True))
    assert checked_text(part["text"], part["entities"])[-1]["url"] == "https://example.org"
