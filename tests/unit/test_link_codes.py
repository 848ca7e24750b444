import pytest

from gugabobo.chat.linking import codes

CODE = "GB-7KQ2-MX4P-9ABC"


@pytest.mark.parametrize(
    "typed",
    [
        f"绑定账号{CODE}。",
        "/LINK gb-7kq2-mx4p-9abc",
        "绑定账号　ＧＢ－７ＫＱ２－ＭＸ４Ｐ－９ＡＢＣ",
        "绑定账号：GB7KQ2MX4P9ABC",
        "綁定帳號 GB7KQ2MX4P9ABC",
        "绑定 账号 GB7KQ2MX4P9ABC",
        "/link GB 7KQ2 MX4P 9ABC",
        "is GB–7KQ2–MX4P–9ABC mine?",
    ],
)
def test_a_code_is_found_however_it_is_typed(typed):
    masked, hashes = codes.take_out(typed)
    assert hashes == [codes.digest(CODE)]
    assert codes.MASK in masked and not set("79７９") & set(masked)


@pytest.mark.parametrize("words", ["16 GB free disk room", "GB-18030-2022", "RGB-0000-1111-2222"])
def test_ordinary_words_are_left_alone(words):
    assert codes.take_out(words) == (words, [])
