import pytest

from gugabobo.config import Settings
from gugabobo.config.redaction import MASK, Redactor


@pytest.mark.parametrize(
    ("written", "real"),
    [(word, word) for word in ("Xy7[pass9word", "pass：word＠1", "pass/word#1")]
    + [("pass%40word1", "pass@word1")],
)
def test_a_databases_password_is_masked_whatever_it_holds(written, real):
    redact = Redactor(Settings(database_url=f"postgresql://bot:{written}@127.0.0.1:9/db"))
    assert redact(f"{real} {written}") == f"{MASK} {MASK}"
