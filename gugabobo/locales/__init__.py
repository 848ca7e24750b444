"""System wording. The key `area.name` is the entry `name` in `<language>/<area>.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["zh", "en"]
LANGUAGE_NAMES: dict[Language, str] = {"zh": "Simplified Chinese", "en": "English"}
"""As a prompt calls them."""


@cache
def entries(language: Language, area: str) -> dict[str, str]:
    return tomllib.loads((files(__name__) / language / f"{area}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Catalog:
    language: Language

    def __call__(self, key: str, /, **values: object) -> str:
        area, _, name = key.partition(".")
        return entries(self.language, area)[name].format(**values)
