"""HTTP to GitHub: credentials, conditional reads, paging, paced writes and typed failures."""

import asyncio
import json
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from io import BytesIO
from typing import IO, Any, NamedTuple

import httpx

from gugabobo import fence
from gugabobo.config import Settings
from gugabobo.config.redaction import Redactor, throughout
from gugabobo.errors import Refusal
from gugabobo.github.auth import Credentials
from gugabobo.github.cache import Cache, Entry
from gugabobo.github.errors import Missing, Rejected, TooLarge, Unavailable
from gugabobo.github.limits import Limits, Pacer

JSON = "application/vnd.github+json"
# Later versions drop `merge_commit_sha` from pull requests.
API_VERSION = "2022-11-28"
PAGE_SIZE = 100
MOST_ITEMS = 20_000
MOST_BYTES = 64 << 20
Query = Mapping[str, str | int | None]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_url: str | None

    def json(self) -> Any:
        try:
            return json.loads(self.body or b"null")
        except ValueError:
            raise Unavailable(f"GitHub's answer ({self.status}) is not JSON") from None

    @property
    def message(self) -> str:
        try:
            data = json.loads(self.body)
            parts = [data.get("message", ""), *(data.get("errors") or ())]
        except (ValueError, AttributeError):
            return httpx.codes.get_reason_phrase(self.status)
        return "; ".join(_describe(part) for part in parts if part)[:1000]


class Sink(NamedTuple):
    file: IO[bytes]
    most: int


def _describe(error: object) -> str:
    if isinstance(error, dict):
        return str(error.get("message") or f"{error.get('field')}: {error.get('code')}")
    return str(error)


class Transport:
    def __init__(self, settings: Settings) -> None:
        self._root = settings.github_api_url
        self.credentials = Credentials(settings, self)
        self._cache = Cache(settings.data_dir / "cache" / "github")
        self._redact = Redactor(settings)
        self._limits = Limits()
        self._pacer = Pacer(settings.github_write_interval_seconds)
        self._slots = asyncio.Semaphore(settings.github_concurrency)
        self._http = httpx.AsyncClient(
            headers={"User-Agent": "gugabobo", "X-GitHub-Api-Version": API_VERSION},
            timeout=30,
            # httpx drops the token when a redirect leaves the host, as one to a job's log does.
            follow_redirects=True,
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def get(self, path: str, query: Query | None = None) -> Any:
        return (await self.read(path, query)).json()

    async def read(self, path: str, query: Query | None = None, accept: str = JSON) -> Reply:
        return await self._conditional(self._url(path, query), accept)

    async def pages(
        self, path: str, query: Query | None = None, *, key: str = "", limit: int | None = None
    ) -> list[Any]:
        """Every item of a list, or the first `limit`. `key` names it inside a wrapping object."""
        size = min(PAGE_SIZE, limit or PAGE_SIZE)
        url = self._url(path, {**(query or {}), "per_page": size})
        items: list[Any] = []
        while len(items) <= MOST_ITEMS:
            reply = await self._conditional(url, JSON)
            items += (page := reply.json()[key] if key else reply.json())
            if limit and len(items) >= limit:
                return items[:limit]
            if not reply.next_url:
                # A full last page keeps its ETag when a new page appears behind it.
                if len(page) == size:
                    self._cache.forget(f"{JSON} {url}")
                return items
            # Only the link's path is used, so that the token stays with the configured host.
            url = url.copy_with(raw_path=httpx.URL(reply.next_url).raw_path)
        raise Refusal("github.too_many", request=f"GET {path}", most=MOST_ITEMS)

    async def write(self, method: str, path: str, body: object = None) -> Any:
        await self._turn("core")
        return (await self.send(method, path, body)).json()

    async def write_now(self, method: str, path: str, body: object, *tolerate: int) -> Reply:
        """A write that waits for no other request."""
        self._pacer.take()
        return await self._send(method, self._url(path), body, tolerate=tolerate, urgent=True)

    async def send(self, method: str, path: str, body: object = None, token: str = "") -> Reply:
        """Neither cached nor paced."""
        return await self._send(method, self._url(path), body, token=token)

    async def download(self, path: str, file: IO[bytes], most: int) -> None:
        await self._send("GET", self._url(path), sink=Sink(file, most))

    async def graphql(self, query: str, **variables: object) -> Any:
        if query.lstrip().startswith("mutation"):
            await self._turn("graphql")
        url = httpx.URL(self._root.removesuffix("/v3") + "/graphql")
        body = {"query": query, "variables": variables}
        reply = await self._send("POST", url, body, budget="graphql")
        answer = reply.json()
        kinds = {error.get("type") for error in answer.get("errors") or ()}
        if not kinds:
            return throughout(self._redact, answer["data"])
        if kinds & {"RATE_LIMITED", "RATE_LIMIT"}:
            raise self._limits.hit("graphql", reply.headers)
        message = self._redact(reply.message)
        if "NOT_FOUND" in kinds:
            raise Missing(404, message, "GraphQL")
        if kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
            raise Rejected(403, message, "GraphQL")
        if "UNPROCESSABLE" in kinds:
            raise Rejected(422, message, "GraphQL")
        raise Unavailable(f"GitHub's GraphQL API: {message}")

    async def _turn(self, budget: str) -> None:
        self._limits.check(budget)
        await self._pacer.turn()

    def _url(self, path: str, query: Query | None = None) -> httpx.URL:
        # A file or label named ".." would otherwise lead to another endpoint.
        if {".", ".."} & set(path.split("/")):
            raise Missing(404, "Not Found", path)
        given = {name: value for name, value in (query or {}).items() if value is not None}
        return httpx.URL(self._root + path, params=given)

    async def _conditional(self, url: httpx.URL, accept: str) -> Reply:
        known = self._cache.get(key := f"{accept} {url}")
        headers = {"Accept": accept} | ({"If-None-Match": known.etag} if known else {})
        reply = await self._send("GET", url, headers=headers)
        if known and reply.status == 304:
            return Reply(200, reply.headers, known.body, known.next_url)
        if self._redact(text := reply.body.decode("latin-1")) != text:
            self._cache.forget(key)
            return replace(reply, body=self._masked(reply)) if accept == JSON else reply
        if etag := reply.headers.get("etag"):
            self._cache.put(key, Entry(etag, reply.next_url, reply.body))
        return reply

    def _masked(self, reply: Reply) -> bytes:
        """Titles and names go on to cards and rows. Code keeps its lines; its readers mask it."""
        return json.dumps(throughout(self._redact, reply.json(), but=("patch", "content"))).encode()

    async def _send(
        self,
        method: str,
        url: httpx.URL,
        body: object = None,
        *,
        headers: Mapping[str, str] | None = None,
        token: str = "",
        budget: str = "core",
        tolerate: Collection[int] = (),
        urgent: bool = False,
        sink: Sink | None = None,
    ) -> Reply:
        async def attempt(bearer: str) -> Reply:
            sent = {"Accept": JSON, "Authorization": f"Bearer {bearer}", **(headers or {})}
            async with nullcontext() if urgent else self._slots:
                self._limits.check(budget)
                if method != "GET":
                    fence.check()
                return await self._exchange(method, url, sent, body, sink)

        reply = await attempt(used := token or await self.credentials.token())
        # A 401 had no effect, so even a write can be sent again.
        if reply.status == 401 and not token and self.credentials.discard(used):
            reply = await attempt(await self.credentials.token())
        if reply.status < 400 or reply.status in tolerate:
            return reply
        raise self._failure(reply, f"{method} {url.path}", budget)

    async def _exchange(
        self,
        method: str,
        url: httpx.URL,
        headers: Mapping[str, str],
        body: object,
        sink: Sink | None,
    ) -> Reply:
        request = f"{method} {url.path}"
        content = BytesIO()
        try:
            async with self._http.stream(method, url, headers=headers, json=body) as response:
                file, most = sink if sink and response.is_success else (content, MOST_BYTES)
                async for chunk in response.aiter_bytes():
                    if file.tell() + len(chunk) > most:
                        raise TooLarge("github.too_large", request=request, most=most >> 20)
                    file.write(chunk)
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"No answer from GitHub to {request}: {cause}") from error
        # A 301 or 302, such as from http:// to https://, turns a write into a read.
        if response.request.method != method:
            raise Refusal("github.redirected", request=request)
        next_url = response.links.get("next", {}).get("url")
        return Reply(response.status_code, response.headers, content.getvalue(), next_url)

    def _failure(self, reply: Reply, request: str, budget: str) -> Exception:
        status, message = reply.status, self._redact(reply.message)
        limited = (
            "retry-after" in reply.headers
            or reply.headers.get("x-ratelimit-remaining") == "0"
            or "rate limit" in message.lower()
        )
        too_fast = status == 422 and "submitted too quickly" in message
        if status == 429 or (status == 403 and limited) or too_fast:
            return self._limits.hit(budget, reply.headers)
        if status >= 500 or status == 408:
            return Unavailable(f"GitHub answered {request} with {status}: {message}")
        return (Missing if status in (404, 410) else Rejected)(status, message, request)
