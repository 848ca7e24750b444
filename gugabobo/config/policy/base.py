"""What the parts of the schema share."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, model_validator

from gugabobo.errors import Refusal


class Mistake(Refusal, ValueError):
    """Raised by a validator. `near` is what was probably meant."""

    def __init__(self, key: str, /, near: str = "", **values: object) -> None:
        super().__init__(key, **values)
        self.near = near


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    return next(iter(get_close_matches(word.lower(), list(choices), 1, likeness)), "")


def unknown(key: str, name: object, choices: Iterable[str]) -> Mistake:
    known = sorted(choices)
    return Mistake(key, nearest(str(name), known), name=name, known=", ".join(known) or "-")


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        """A key with nothing after it means the default."""
        if data is None:
            return {}
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise unknown("policy.unknown_key", key, cls.model_fields)
        return {key: value for key, value in data.items() if value is not None}


def _repo_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    if not re.fullmatch(r"[\w-]+/[\w.-]+", name, re.ASCII):
        raise Mistake("policy.bad_repo", name=name)
    return name.lower()


def _identifier(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise Mistake("policy.bad_id", name=name)
    return name.lower()


def _label(name: str) -> str:
    """GitHub's search for a label takes a comma to mean "and"."""
    if "," in name:
        raise Mistake("policy.comma", name=name)
    return name


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=50),
    AfterValidator(_label),
]
RepoName = Annotated[Text, AfterValidator(_repo_name)]
Id = Annotated[Text, AfterValidator(_identifier)]
