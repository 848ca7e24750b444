from datetime import time
from unicodedata import normalize

from pydantic import SecretStr, field_validator

from gugabobo.config.settings.base import UNSET, Area, web_address


class ReportSettings(Area):
    """Reports"""

    digest_enabled: bool = True
    """Send the daily digest. A day on which nothing happened has none."""
    digest_time: time = time(9)
    """When it goes out, in `TIMEZONE`."""
    slack_webhook_url: SecretStr = UNSET
    """An incoming webhook that gets the digest too, titles of private issues included."""

    @field_validator("digest_time", mode="before")
    @classmethod
    def _as_typed(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        hour, colon, rest = normalize("NFKC", value).strip().partition(":")
        return hour.zfill(2) + colon + rest

    @field_validator("slack_webhook_url")
    @classmethod
    def _is_an_address(cls, value: SecretStr) -> SecretStr:
        web_address(value.get_secret_value())
        return value
