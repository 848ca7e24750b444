"""Telegram: the Bot API on one side, and people on the other."""

from tests.fakes.telegram.api import BOT, TOKEN
from tests.fakes.telegram.people import FakeTelegram

__all__ = ["BOT", "TOKEN", "FakeTelegram"]
