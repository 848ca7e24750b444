"""Reading public web services within a deadline and a size. No credential is ever sent."""

import asyncio
import json
import time
from collections.abc import Mapping
from typing import Any

from gugabobo.errors import Refusal
from gugabobo.plumbing import pick
from gugabobo.services import Services

RETRY_PAUSE_SECONDS = 0.3
REMEMBER_SECONDS = 600


class Fetcher:
    """One for the process: `services.shared(Fetcher)`."""

    def __init__(self, _services: Services) -> None:
        import httpx

        self._http = httpx.AsyncClient(timeout=None, headers={"User-Agent": "gugabobo"})
        self._faults = (httpx.HTTPError, httpx.InvalidURL, TimeoutError)
        self._remembered: dict[str, tuple[float, str]] = {}

    async def text(
        self,
        url: str,
        query: Mapping[str, str | int] | None = None,
        *,
        seconds: float,
        most_chars: int,
        retries: int = 0,
    ) -> str:
        for attempt in range(retries + 1):
            await asyncio.sleep(RETRY_PAUSE_SECONDS * attempt)
            try:
                async with (
                    asyncio.timeout(seconds),
                    self._http.stream("GET", url, params=query) as response,
                ):
                    if response.status_code == 200:
                        return await _read(response, most_chars)
            except self._faults as error:
                cause = type(error).__name__
            else:
                cause = f"HTTP {response.status_code}"
                if response.status_code < 500:
                    break
        raise Refusal("tools.fetch_failed", cause=cause)

    async def remembered(self, url: str, *, seconds: float, most_chars: int) -> str:
        """For the few addresses whose service allows only dozens of requests an hour."""
        now = time.monotonic()
        self._remembered = {key: old for key, old in self._remembered.items() if old[0] > now}
        if known := self._remembered.get(url):
            return known[1]
        text = await self.text(url, seconds=seconds, most_chars=most_chars)
        self._remembered[url] = (now + REMEMBER_SECONDS, text)
        return text

    async def aclose(self) -> None:
        await self._http.aclose()


async def _read(response: Any, most_chars: int) -> str:
    text = ""
    async for chunk in response.aiter_text():
        if len(text := text + chunk) > most_chars:
            raise Refusal("tools.fetch_too_large", most=most_chars)
    return text


def items(data: Any, *path: str) -> list[Any]:
    return found if isinstance(found := pick(data, *path), list) else []


def decode(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Refusal("tools.fetch_failed", cause="not JSON") from None
