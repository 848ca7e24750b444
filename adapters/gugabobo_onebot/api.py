"""Calls to NapCat: over its reverse WebSocket while one is connected, and otherwise over HTTP."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any

import aiohttp

from gugabobo.db import Json
from gugabobo.messaging import OutcomeUnknown, Unconfirmed

CALL_SECONDS = 60


class Unreachable(Exception):
    """NapCat did not get the call."""


class Failed(Exception):
    """NapCat got the call and refused it."""


class Socket:
    """One connection from NapCat. Its answers come in any order, matched by `echo`."""

    def __init__(self, send: Callable[[str], Awaitable[None]]) -> None:
        self._send = send
        self._echoes = map(str, itertools.count())
        self._waiting: dict[str, asyncio.Future[Json]] = {}

    async def call(self, action: str, params: Json) -> Json:
        echo = next(self._echoes)
        answer = self._waiting[echo] = asyncio.Future[Json]()
        try:
            async with asyncio.timeout(CALL_SECONDS):
                await self._send(json.dumps({"action": action, "params": params, "echo": echo}))
                return await answer
        except TimeoutError:
            raise OutcomeUnknown(f"NapCat did not answer {action}") from None
        finally:
            del self._waiting[echo]

    def answered(self, frame: Json) -> None:
        if (answer := self._waiting.get(str(frame.get("echo")))) and not answer.done():
            answer.set_result(frame)

    def closed(self) -> None:
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(OutcomeUnknown("NapCat's socket closed before it answered"))


class Api:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.sockets: list[Socket] = []
        self._headers = {"Authorization": f"Bearer {token}"}

    @cached_property
    def http(self) -> aiohttp.ClientSession:
        # Node closes a connection that is idle for 5 s. A send that raced with that would be in
        # doubt, so we let go of ours first.
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(keepalive_timeout=3),
            timeout=aiohttp.ClientTimeout(total=CALL_SECONDS, sock_connect=10),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def call(self, action: str, **params: object) -> Any:
        """Raises `Unreachable`, `Failed` or `OutcomeUnknown`."""
        if self.sockets:
            answer = await self.sockets[-1].call(action, params)
        else:
            answer = await self.ask(f"{self.url}/{action}", params)
        if answer.get("status") in ("ok", "async"):
            return answer.get("data") or {}
        reason = str(answer.get("message") or answer.get("wording") or answer.get("retcode"))[:300]
        # NapCat gave up waiting for QQ, which has often sent the message all the same.
        raise (Unconfirmed if "Timeout: NTEvent" in reason else Failed)(reason)

    async def ask(self, url: str, params: Json) -> Json:
        try:
            async with self.http.post(
                url, json=params, headers=self._headers, allow_redirects=False
            ) as response:
                if response.status in (401, 403):
                    raise Unreachable("NapCat refused GUGABOBO_NAPCAT_ACCESS_TOKEN")
                if response.status != 200:
                    in_doubt = response.status in (500, 502, 504)
                    kind = OutcomeUnknown if in_doubt else Unreachable
                    raise kind(f"HTTP {response.status} from {url}")
                return dict(json.loads(await response.read()))
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Unreachable(str(error)) from None
        except (aiohttp.ClientError, TimeoutError, ValueError, TypeError) as error:
            raise OutcomeUnknown(f"no answer from NapCat: {type(error).__name__}") from None

    async def aclose(self) -> None:
        if "http" in vars(self):
            await self.http.close()
