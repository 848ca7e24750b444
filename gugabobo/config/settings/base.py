"""What the areas of settings share."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr
from pydantic_core import PydanticCustomError


class Area(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)


def _split(value: object) -> object:
    if isinstance(value, str):
        return tuple(item.strip() for item in re.split("[,，、;；]", value) if item.strip())
    return value


def web_address(value: str) -> str:
    if value and not value.startswith(("http://", "https://")):
        raise PydanticCustomError("web_address", "not a web address")
    return value.rstrip("/")


Words = Annotated[tuple[str, ...], BeforeValidator(_split)]
Url = Annotated[str, AfterValidator(web_address)]
FINITE = AfterValidator(lambda usd: min(usd, 1e9))
"""For a budget. JSON cannot hold `inf`, and the guests' share of it may come out as NaN."""
UNSET = SecretStr("")
WAKE_WORDS = ("gugabobo", "咕嘎BoBo")
