"""Keeps to GitHub's rate limits: writes are spaced, and nothing is sent while one is in force."""

import asyncio
import logging
import time
from collections.abc import Mapping

from gugabobo.errors import Later

log = logging.getLogger(__name__)
FIRST_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 3600
EVERYTHING = "secondary"


class Pacer:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._queue = asyncio.Lock()
        self._free_at = 0.0

    async def turn(self) -> None:
        async with self._queue:
            while (wait := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self.take()

    def take(self) -> None:
        """Goes ahead of the queue, which then waits its interval."""
        self._free_at = time.monotonic() + self._interval


class Limits:
    """REST ("core") and GraphQL have a budget each. A secondary limit stops both."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}
        self._wait = FIRST_WAIT_SECONDS

    def check(self, budget: str) -> None:
        for name in (budget, EVERYTHING):
            if (left := self._until.get(name, 0) - time.monotonic()) > 0:
                raise Later(left, f"GitHub's {name} rate limit")

    def hit(self, budget: str, headers: Mapping[str, str]) -> Later:
        if (after := headers.get("retry-after", "")).isdecimal():
            budget, seconds = EVERYTHING, float(after)
        elif headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
            seconds = float(headers["x-ratelimit-reset"]) - time.time()
        else:
            budget, seconds = EVERYTHING, self._grow()
        seconds = min(max(seconds, 1), LONGEST_WAIT_SECONDS)
        if self._until.get(budget, 0) < time.monotonic():
            log.warning("GitHub's %s rate limit: requests wait for %.0f s", budget, seconds)
        self._until[budget] = time.monotonic() + seconds
        return Later(seconds, f"GitHub's {budget} rate limit")

    def _grow(self) -> int:
        since = time.monotonic() - self._until.get(EVERYTHING, float("-inf"))
        # Requests that were already under way report the same limit, and must not double it.
        if since > LONGEST_WAIT_SECONDS:
            self._wait = FIRST_WAIT_SECONDS
        elif since > 0:
            self._wait = min(self._wait * 2, LONGEST_WAIT_SECONDS)
        return self._wait
