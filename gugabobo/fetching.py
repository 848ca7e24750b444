"""Reading an address outside GitHub, within a deadline and a size."""

import asyncio
from collections.abc import Mapping

import httpx

from gugabobo.errors import Refusal
from gugabobo.plumbing import read_at_most
from gugabobo.services import Services

MOST_REDIRECTS = 3


class Unreachable(Refusal):
    def __init__(self, url: str, cause: str, *, passing: bool = False) -> None:
        super().__init__("fetching.unreachable", url=url, cause=cause)
        self.cause = cause
        self.passing = passing
        """A fault of the network or the server, which another try may not meet."""


def _client(_services: Services) -> httpx.AsyncClient:
    return httpx.AsyncClient(headers={"User-Agent": "gugabobo"}, timeout=None)


async def fetch(
    services: Services,
    url: str,
    query: Mapping[str, str | int] | None = None,
    *,
    token: str = "",
    seconds: float = 30,
    most_bytes: int = 16_000_000,
    follow: bool = False,
) -> httpx.Response:
    """`follow` takes redirects on the same site only, so a page cannot lead into our network."""
    client = services.shared(_client)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        request = client.build_request("GET", url, params=query, headers=headers)
        async with asyncio.timeout(seconds):
            for _ in range(MOST_REDIRECTS + 1):
                response = await client.send(request, stream=True)
                try:
                    if response.status_code == 200:
                        return await _whole(url, response, most_bytes)
                finally:
                    await response.aclose()
                onward = response.next_request
                if not (follow and onward and _site(onward) == _site(request)):
                    break
                request = onward
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise Unreachable(url, type(error).__name__, passing=True) from None
    raise Unreachable(url, f"HTTP {response.status_code}", passing=response.is_server_error)


def _site(request: httpx.Request) -> tuple[str, int | None]:
    return request.url.host.removeprefix("www."), request.url.port


async def _whole(url: str, response: httpx.Response, most_bytes: int) -> httpx.Response:
    if (content := await read_at_most(response.aiter_bytes(), most_bytes)) is None:
        raise Unreachable(url, f"> {most_bytes / 1e6:g} MB")
    kind = {"Content-Type": response.headers.get("Content-Type", "")}
    return httpx.Response(response.status_code, headers=kind, content=content)
