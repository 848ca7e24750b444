"""Why a call to Telegram failed. No text here holds the token."""

from gugabobo.errors import Refusal
from gugabobo.messaging import Undeliverable


class Unreachable(Refusal):
    """No connection was made, so Telegram has seen nothing."""


class BadToken(Refusal):
    def __init__(self) -> None:
        super().__init__("telegram.bad_token")


class Conflict(Refusal):
    """Something else receives the bot's updates."""


class Rejected(Undeliverable):
    """Telegram understood the request and will not do it."""

    def __init__(self, cause: str) -> None:
        super().__init__("telegram.rejected", cause=cause)
        self.cause = cause.lower()
