"""Reading from outside GitHub, within a deadline and a size."""

import asyncio
from collections.abc import Mapping

import httpx

from gugabobo.errors import Refusal
from gugabobo.plumbing import read_at_most
from gugabobo.services import Services

DEADLINE_SECONDS = 30
MOST_MEGABYTES = 16
MOST_REDIRECTS = 3


class Unreachable(Refusal):
    def __init__(self, url: str, cause: object) -> None:
        super().__init__("projects.unreachable", url=url, cause=cause)


def _client(_services: Services) -> httpx.AsyncClient:
    return httpx.AsyncClient(headers={"User-Agent": "gugabobo"}, timeout=DEADLINE_SECONDS)


async def fetch(
    services: Services, url: str, query: Mapping[str, str] | None = None, *, token: str = ""
) -> httpx.Response:
    """Redirects are followed on the same site only, so a page cannot lead into our network."""
    client = services.shared(_client)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        request = client.build_request("GET", url, params=query, headers=headers)
        async with asyncio.timeout(DEADLINE_SECONDS):
            for _ in range(MOST_REDIRECTS + 1):
                response = await client.send(request, stream=True)
                try:
                    if response.is_success:
                        return await _whole(url, response)
                finally:
                    await response.aclose()
                if not response.next_request or _site(response.next_request) != _site(request):
                    break
                request = response.next_request
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise Unreachable(url, type(error).__name__) from None
    raise Unreachable(url, f"HTTP {response.status_code}")


def _site(request: httpx.Request) -> tuple[str, int | None]:
    return request.url.host.removeprefix("www."), request.url.port


async def _whole(url: str, response: httpx.Response) -> httpx.Response:
    if (content := await read_at_most(response.aiter_bytes(), MOST_MEGABYTES << 20)) is None:
        raise Unreachable(url, f"> {MOST_MEGABYTES} MB")
    kind = {"Content-Type": response.headers.get("Content-Type", "")}
    return httpx.Response(response.status_code, headers=kind, content=content)
