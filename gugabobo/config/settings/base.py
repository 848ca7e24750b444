"""What the areas of settings share."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr


class Area(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)


def _split(value: object) -> object:
    if isinstance(value, str):
        return tuple(item.strip() for item in re.split("[,，、;；]", value) if item.strip())
    return value


def _base_url(value: str) -> str:
    if value and not value.startswith(("http://", "https://")):
        raise ValueError("the address must start with http:// or https://")
    return value.rstrip("/")


Words = Annotated[tuple[str, ...], BeforeValidator(_split)]
Url = Annotated[str, AfterValidator(_base_url)]
UNSET = SecretStr("")
WAKE_WORDS = ("gugabobo", "咕嘎BoBo")
