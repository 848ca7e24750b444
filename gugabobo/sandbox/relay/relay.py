import asyncio
import json
import secrets
from collections.abc import Callable

import httpx

from gugabobo.llm.failures import ModelError, ModelRefusal, ModelTimeout, failure_of
from gugabobo.llm.usage import Usage
from gugabobo.sandbox.containers import Send
from gugabobo.sandbox.relay.metering import Tally
from gugabobo.sandbox.relay.rules import NotAllowed, vetted
from gugabobo.sandbox.runtimes.base import AgentRequest, Ending, Launch
from gugabobo.sandbox.streams import Frame

MOST_FAULTS_IN_A_ROW = 4
_OPENAI_LIKE = {"/v1/chat/completions": "/chat/completions"}
# From the path that a CLI asks for to the one under the provider's base URL.
_ROUTES = {
    "anthropic": {"/v1/messages": "/v1/messages"},
    "deepseek": {"/v1/messages": "/anthropic/v1/messages", **_OPENAI_LIKE},
    "openai": {"/v1/responses": "/responses", **_OPENAI_LIKE},
    "moonshot": _OPENAI_LIKE,
}
_SENT_ON = ("accept", "anthropic-version", "anthropic-beta", "openai-beta", "user-agent")
_SENT_BACK = ("content-type", "retry-after")


class CutOff(Exception):
    """The agent asked for a call beyond its turns or its budget."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Relay:
    """For one attempt. It listens nowhere: requests come over the container's own streams."""

    def __init__(
        self,
        request: AgentRequest,
        launch: Launch,
        token: str,
        budget_usd: float,
        redact: Callable[[str], str],
        client: httpx.AsyncClient,
    ) -> None:
        self.calls: list[Usage] = []
        self.refused: list[str] = []
        self.fault: Exception | None = None
        """How the latest call failed, if it did."""
        self._request = request
        self._endpoint = request.endpoint
        self._launch = launch
        self._token: str | None = token
        self._budget_usd = budget_usd
        self._redact = redact
        self._client = client
        self._faults = 0
        # One call at a time, so that the budget is never passed by more than one.
        self._turn = asyncio.Lock()
        self._recording: list[asyncio.Task[None]] = []

    @property
    def cost_usd(self) -> float:
        return sum(call.cost_usd for call in self.calls)

    async def aclose(self) -> None:
        self._token = None
        await asyncio.shield(asyncio.gather(*self._recording))

    async def serve(self, frame: Frame, send: Send) -> None:
        """Raises to end the attempt."""
        headers, path = frame.headers, frame.path.partition("?")[0]
        given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if not self._token or not secrets.compare_digest(given.encode(), self._token.encode()):
            return await self._refuse(send, 401, "the token is not that of this attempt")
        route = _ROUTES[self._endpoint.provider].get(path)
        if not route or path not in self._launch.paths:
            return await self._refuse(send, 404, f"{path[:100]} is not served")
        try:
            content = await asyncio.to_thread(vetted, path, frame.data, self._launch.model)
        except NotAllowed as cause:
            return await self._refuse(send, 400, str(cause))
        async with self._turn:
            if len(self.calls) >= self._request.max_turns:
                raise CutOff(Ending.TURN_LIMIT)
            if self.cost_usd >= self._budget_usd:
                raise CutOff(Ending.BUDGET)
            await self._request.meter.admit()
            await self._forward(self._outgoing(route, headers, content), send)
        return await send()

    async def _refuse(self, send: Send, status: int, cause: str) -> None:
        self.refused = [*self.refused[-99:], cause]
        await _error(send, status, f"Refused by the relay: {cause}")
        await send()

    def _outgoing(self, route: str, given: dict[str, str], content: str) -> httpx.Request:
        key = self._endpoint.key.get_secret_value()
        headers = {
            name: value
            for name in _SENT_ON
            if (value := given.get(name)) and value.isascii() and value.isprintable()
        }
        headers["content-type"] = "application/json"
        if route.endswith("/messages"):
            headers["x-api-key"] = key
        else:
            headers["authorization"] = f"Bearer {key}"
        url = self._endpoint.base_url + route
        return self._client.build_request("POST", url, headers=headers, content=content)

    async def _forward(self, outgoing: httpx.Request, send: Send) -> None:
        model = self._endpoint.model
        try:
            response = await self._client.send(outgoing, stream=True)
        except httpx.TransportError as error:
            self._failed(ModelError(f"{model}: {error!r}"))
            return await _error(send, 502, "The provider cannot be reached")
        try:
            if response.is_success:
                await self._pass_on(response, send)
            else:
                await response.aread()
                await self._pass_on_error(response, send)
        except httpx.RequestError as error:
            self._failed(ModelError(f"{model}: {error!r}"))
        finally:
            await response.aclose()
        return None

    async def _pass_on(self, response: httpx.Response, send: Send) -> None:
        self.fault = None
        asked = f"{self._endpoint.provider}/{self._launch.model}"
        tally, whole = Tally(asked, response.request.content.decode()), False
        streamed, unseen = "event-stream" in response.headers.get("content-type", ""), ""
        try:
            await send(status=response.status_code, headers=_sent_back(response))
            async for text in response.aiter_text():
                unseen += text
                if streamed:
                    *lines, unseen = unseen.split("\n")
                    for line in lines:
                        tally.see(line)
                await send(data=text)
            tally.see(unseen)
            whole, self._faults = True, 0
        finally:
            self.calls.append(usage := tally.usage(whole=whole))
            # A task of its own, so that money spent is recorded even as the attempt is cancelled.
            self._recording.append(asyncio.create_task(self._request.meter.record(usage)))
        await asyncio.shield(self._recording[-1])

    async def _pass_on_error(self, response: httpx.Response, send: Send) -> None:
        """A CLI would retry a bad key until its deadline, and that must not pass for a timeout."""
        status, text = response.status_code, self._redact(response.text)  # providers quote the key
        fault = failure_of(self._endpoint.model, status, f"{status} {text[:500]}")
        # A CLI can mend a request that is too long, or uses what the provider lacks.
        is_final = isinstance(fault, ModelRefusal) and status not in (400, 413)
        if is_final or isinstance(fault, ModelTimeout):
            raise fault
        self._failed(fault)
        await send(status=status, headers=_sent_back(response))
        await send(data=text)

    def _failed(self, fault: Exception) -> None:
        self.fault = fault
        self._faults += 1
        if self._faults >= MOST_FAULTS_IN_A_ROW:
            raise fault


def _sent_back(response: httpx.Response) -> dict[str, str]:
    return {name: response.headers[name] for name in _SENT_BACK if name in response.headers}


async def _error(send: Send, status: int, message: str) -> None:
    error = {"type": "invalid_request_error", "message": message}
    await send(status=status, headers={"content-type": "application/json"})
    await send(data=json.dumps({"type": "error", "error": error}))
