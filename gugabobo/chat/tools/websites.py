"""Public web services, as tools read them: with no credential, and no address in an error."""

import asyncio
import json
import time
from collections.abc import Mapping
from typing import Any

from gugabobo.errors import Refusal
from gugabobo.fetching import Unreachable, fetch
from gugabobo.plumbing import pick
from gugabobo.services import Services

RETRY_PAUSE_SECONDS = 0.3
REMEMBER_SECONDS = 600
WIDEST_CHAR_BYTES = 4


async def read(
    services: Services,
    url: str,
    query: Mapping[str, str | int] | None = None,
    *,
    seconds: float,
    most_chars: int,
    retries: int = 0,
) -> str:
    most_bytes = most_chars * WIDEST_CHAR_BYTES
    for attempt in range(retries + 1):
        await asyncio.sleep(RETRY_PAUSE_SECONDS * attempt)
        try:
            text = (await fetch(services, url, query, seconds=seconds, most_bytes=most_bytes)).text
            break
        except Unreachable as error:
            if attempt == retries or not error.passing:
                raise Refusal("tools.fetch_failed", cause=error.cause) from None
    if len(text) > most_chars:
        raise Refusal("tools.fetch_too_large", most=most_chars)
    return text


def _pages(_services: Services) -> dict[str, tuple[float, str]]:
    return {}


async def remembered(services: Services, url: str, *, seconds: float, most_chars: int) -> str:
    """For the few addresses whose service allows only dozens of requests an hour."""
    pages, now = services.shared(_pages), time.monotonic()
    for stale in [known for known, (until, _) in pages.items() if until <= now]:
        del pages[stale]
    if url not in pages:
        text = await read(services, url, seconds=seconds, most_chars=most_chars)
        pages[url] = (now + REMEMBER_SECONDS, text)
    return pages[url][1]


def items(data: Any, *path: str) -> list[Any]:
    return found if isinstance(found := pick(data, *path), list) else []


def decode(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Refusal("tools.fetch_failed", cause="not JSON") from None
