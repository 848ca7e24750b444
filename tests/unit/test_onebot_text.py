import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gugabobo.config.environment import parse
from gugabobo.messaging import Address, Button, Outbound
from gugabobo_onebot import segments
from gugabobo_onebot.parts import parts_of, pieces
from gugabobo_onebot.plain import readable
from tests.fakes.napcat import cq

PRIVATE = Address(platform="qq", chat_id="20002")
GROUP = Address(platform="qq", chat_id="30003", is_group=True)
examples = settings(deadline=None, max_examples=100, database=None)


def made_of(*bits, most=30):
    return st.lists(st.sampled_from(bits), min_size=1, max_size=most).map("".join)


tricky = made_of("[", "]", "&", ",", "=", "&amp;", "&#91;", "&#44;", "[CQ:at,qq=all]", "字", "\n")


@examples
@given(st.lists(st.tuples(tricky, tricky), max_size=4))
def test_a_cq_string_reads_the_same_as_its_segments(pairs):
    message = []
    for text, value in pairs:
        message += [cq.segment("text", text=text), cq.segment("image", file=value, url=text)]
    assert segments.read(cq.encode(message)) == segments.read(message)


@examples
@given(made_of("[", "[CQ:", "CQ:at", ",", "qq=1", "字"))
def test_an_unfinished_code_stays_text(text):
    assert segments.read(text) == [("text", {"text": text})]


@examples
@given(made_of("字" * 7, "word", " ", "\n", "\n\n", "。", "👨‍👩‍👧", most=90), st.integers(12, 60))
def test_pieces_fit_lose_nothing_and_keep_emoji_whole(text, most):
    cut = list(pieces(text, most))
    assert "".join(cut) == text
    assert all(0 < len(piece) <= most for piece in cut)
    assert sum(piece.count("👨‍👩‍👧") for piece in cut) == text.count("👨‍👩‍👧")


@examples
@given(made_of("词", "词", "*", "**", "`", "\n", "\n\n", "# ", "> ", "- ", "1. ", "_", " ", "~~"))
def test_no_word_is_lost_when_markdown_is_laid_out(markdown):
    assert readable(markdown).count("词") == markdown.count("词")


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        (
            "## 步骤\n1. **先**装\n2. 跑 `make`\n   - 细节",
            "【步骤】\n\n1. 先装\n2. 跑 make\n  • 细节",
        ),
        ("**注意：**别删", "注意：别删"),
        ("```py\nif a_b * 2 < c:\n    **x\n```", "if a_b * 2 < c:\n    **x"),
        ("[文档](https://example.org/a_b)", "文档 ( https://example.org/a_b )"),
        ("|a|b|\n|-|-|\n|`x|y`|2|", "|a|b|\n|x|y|2|"),
        *[
            (same, same)
            for same in ("__init__.py 2*3*4 1<2 <b> C:\\_x &amp;", "~~旧~~", "> " * 200 + "深")
        ],
    ],
)
def test_markdown_becomes_readable_and_code_keeps_its_characters(markdown, plain):
    assert readable(markdown) == plain


def test_emphasis_nested_too_deeply_is_left_alone():
    markdown = "*a " * 800 + "b* " * 800
    assert readable(markdown) == markdown


def test_a_long_answer_with_code_across_the_limit_loses_nothing():
    code = "\n".join(f"value_{n} = {n} * 2  # 😀" for n in range(150))
    answer = Outbound(text=f"{'字' * 2500} a_b 1<2\n\n```python\n{code}\n```", markdown=True)
    texts = [part["text"] for part in parts_of(parse({}), PRIVATE, answer)]
    assert len(texts) > 1
    assert max(map(len, texts)) <= 3000
    assert "".join(texts) == f"{'字' * 2500} a_b 1<2\n\n{code}"


def test_a_card_is_neither_rewritten_nor_folded_away():
    buttons = (Button(label="PR", url="https://example.org/1"), Button(label="yes", data="yes"))
    card = Outbound(text="**x** " * 300, buttons=buttons)
    assert parts_of(parse({}), GROUP, card) == [{"text": f"{card.text}\nPR: {buttons[0].url}"}]
