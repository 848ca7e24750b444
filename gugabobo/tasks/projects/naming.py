"""How people name an issue or a pull request: `owner/repo#12`, or the address of its page."""

import re
import unicodedata

from gugabobo.errors import Refusal
from gugabobo.github import links

ITEM = rf"{links.REPOSITORY}(?:\s*#\s*|/issues/|/pull/)([0-9]+){links.TAIL}"
LONGEST_NUMBER = 9


def item_named(words: str) -> tuple[str, int]:
    found = re.fullmatch(ITEM, unicodedata.normalize("NFKC", words).strip(), re.IGNORECASE)
    if not found or found[2].startswith("0") or len(found[2]) > LONGEST_NUMBER:
        raise Refusal("projects.bad_item", name=words)
    return found[1].lower(), int(found[2])
