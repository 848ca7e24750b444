import asyncio
import inspect
import json
from dataclasses import replace
from functools import partial

from aiohttp import web

from tests.fakes.models import coding, completions, messages, responses
from tests.fakes.models.script import Rejected, Reply
from tests.fakes.server import FakeServer
from tests.waiting import until

KEYS = {
    "moonshot": "moonshot-test-key-5f1c",
    "deepseek": "deepseek-test-key-82aa",
    "openai": "openai-test-key-0b7e",
    "anthropic": "anthropic-test-key-d413",
}


class FakeModels(FakeServer):
    """Answers by the newest rule that fits, and otherwise echoes the last line of the prompt."""

    def __init__(self):
        super().__init__()
        self.calls = []
        self._rules = []
        routes = {
            "/moonshot/v1/chat/completions": ("moonshot", completions),
            "/openai/v1/chat/completions": ("openai", completions),
            "/openai/v1/responses": ("openai", responses),
            "/deepseek/chat/completions": ("deepseek", completions),
            "/deepseek/anthropic/v1/messages": ("deepseek", messages),
            "/anthropic/v1/messages": ("anthropic", messages),
        }
        for path, (provider, protocol) in routes.items():
            self.app.router.add_post(path, partial(self._serve, provider, protocol))

    def env(self):
        return {
            "GUGABOBO_MOONSHOT_API_KEY": KEYS["moonshot"],
            "GUGABOBO_MOONSHOT_BASE_URL": f"{self.url}/moonshot/v1",
            "GUGABOBO_DEEPSEEK_API_KEY": KEYS["deepseek"],
            "GUGABOBO_DEEPSEEK_BASE_URL": f"{self.url}/deepseek",
            "GUGABOBO_OPENAI_API_KEY": KEYS["openai"],
            "GUGABOBO_OPENAI_BASE_URL": f"{self.url}/openai/v1",
            "GUGABOBO_CLAUDE_AUTH_TOKEN": KEYS["anthropic"],
            "GUGABOBO_CLAUDE_BASE_URL": f"{self.url}/anthropic",
        }

    def on(self, when, answer):
        """`when` is text that the model can read, or a test on the `Call`.

        `answer` is text, JSON data, a `Reply`, or a function (async or not) from the call to one.
        """
        fits = when if callable(when) else lambda call: when in call.text
        self._rules.insert(0, (fits, answer))

    def codes(self, when="", *, files=None, says="Done."):
        """When a coding CLI asks and `when` fits, has it write `files` and end with `says`.

        `files` maps paths to whole texts; with Codex, None deletes. `says` is as `answer` in `on`.
        """
        fits = when if callable(when) else lambda call: when in call.text
        self.on(lambda call: coding.is_coding(call) and fits(call), coding.coder(files or {}, says))

    async def _reply(self, call):
        answer = next((answer for fits, answer in self._rules if fits(call)), None)
        if answer is None:
            answer = f"echo: {call.prompt.splitlines()[-1]}"
        elif callable(answer):
            answer = answer(call)
        reply = Reply.of(await answer if inspect.isawaitable(answer) else answer)
        return replace(
            reply, tokens=reply.tokens or (len(call.text) // 4, len(reply.text) // 4 + 1)
        )

    async def _serve(self, provider, protocol, request):
        headers = request.headers
        key = headers.get("x-api-key") or headers.get("Authorization", "").removeprefix("Bearer ")
        if key != KEYS[provider]:
            return _error(401, "authentication_error", f"Incorrect API key provided: {key}")
        try:
            call = replace(protocol.read(await request.json()), key=key)
        except Rejected as reason:
            self.violations.append(str(reason))
            return _error(400, "invalid_request_error", str(reason))
        self.calls.append(call)
        try:
            reply = await self._reply(call)
        except Exception as error:
            self.violations.append(f"the test's script raised {error!r}")
            raise
        await asyncio.sleep(reply.delay)
        if reply.status != 200:
            return _error(reply.status, "api_error", reply.text or "scripted failure")
        if not reply.trickle and not call.body.get("stream"):
            return web.json_response(protocol.whole(call, reply))
        return await _write_slowly(request, protocol, call, reply)


async def _write_slowly(request, protocol, call, reply):
    streamed = call.body.get("stream")
    kind = "text/event-stream" if streamed else "application/json"
    response = web.StreamResponse(headers={"Content-Type": kind})
    try:
        await response.prepare(request)
        for _ in range(round(reply.trickle * 10)):
            await response.write(b": keep-alive\n\n" if streamed else b"\n")
            await asyncio.sleep(0.1)
        if not streamed:
            await response.write(json.dumps(protocol.whole(call, reply)).encode())
        events = list(protocol.events(call, reply)) if streamed else []
        for number, (name, data) in enumerate(events, 1):
            if number == len(events) and reply.held_until:
                await until(reply.held_until, "the stream's end to be let go")
            label = f"event: {name}\n" if name else ""
            payload = data if isinstance(data, str) else json.dumps(data)
            await response.write(f"{label}data: {payload}\n\n".encode())
    except ConnectionError:
        pass  # the caller gave up, as tests of deadlines and crashes make it do
    return response


def _error(status, kind, message):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return web.json_response(body, status=status)
