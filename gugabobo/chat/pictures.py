"""A conversation's latest pictures stay in view for a few turns, so that people can ask more.

They are held in memory only. The stored history says just that there was a picture.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from gugabobo.db import Json
from gugabobo.services import Services

TURNS = 3
SECONDS = 600
MOST_BYTES = 32 << 20


@dataclass(frozen=True)
class _Kept:
    message: str
    images: Sequence[bytes]
    until: float


class Pictures:
    def __init__(self, _services: Services) -> None:
        self._kept: dict[str, _Kept] = {}

    def drop(self, conversation: str) -> None:
        self._kept.pop(conversation, None)

    def keep(self, conversation: str, message: str, images: Sequence[bytes]) -> None:
        self._kept[conversation] = _Kept(message, images, time.monotonic() + SECONDS)
        while sum(len(data) for kept in self._kept.values() for data in kept.images) > MOST_BYTES:
            self.drop(next(iter(self._kept)))

    def restore(self, conversation: str, history: list[Json]) -> list[Json]:
        """The history, with the pictures back in their message if that is still recent."""
        from gugabobo.llm.media import with_images

        if (kept := self._kept.get(conversation)) and kept.until > time.monotonic():
            asked = [at for at, message in enumerate(history) if message["role"] == "user"]
            for at in reversed(asked[-TURNS:]):
                if history[at]["content"] == kept.message:
                    whole = {"role": "user", "content": with_images(kept.message, kept.images)}
                    return [*history[:at], whole, *history[at + 1 :]]
        self.drop(conversation)
        return history
