"""What every fake service shares: a loopback HTTP server, a request log and injected faults."""

import asyncio
import re
from dataclasses import dataclass, field

from aiohttp import web

from tests.waiting import until


@dataclass
class Fault:
    """Changes the next `times` requests whose "METHOD /path" matches `pattern`."""

    pattern: str
    times: float = 1
    skip: int = 0
    """Lets this many matching requests pass first."""
    drop: str | None = None
    """Closes the connection "before" or "after" the request takes effect."""
    stall: float = 0
    held_until: object = None
    """A condition for which the request waits."""
    status: int | None = None
    json: object = None
    body: bytes = b""
    headers: dict = field(default_factory=dict)


class FakeServer:
    """A subclass adds routes to `self.app`. Use as `async with`."""

    def __init__(self):
        self.app = web.Application(middlewares=[self._intercept], client_max_size=64 << 20)
        self.requests = []
        self.faults = []
        self.latency = 0.0
        self.violations = []
        """What the real service would hold against the caller. The world fails a test on any."""
        self.url = None

    def fail(self, pattern, **how):
        self.faults.append(fault := Fault(pattern, **how))
        return fault

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self.requests)

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def _fault_for(self, line):
        for fault in self.faults:
            if fault.times > 0 and re.search(fault.pattern, line):
                fault.skip -= 1
                if fault.skip < 0:
                    fault.times -= 1
                    return fault
        return Fault("")

    @web.middleware
    async def _intercept(self, request, handler):
        self.requests.append(line := f"{request.method} {request.path}")
        fault = self._fault_for(line)
        if wait := self.latency + fault.stall:
            await request.read()
            await asyncio.sleep(wait)
        if fault.held_until:
            await until(fault.held_until, f"the hold on {line} to end")
        if fault.status:
            if fault.json is not None:
                return web.json_response(fault.json, status=fault.status, headers=fault.headers)
            return web.Response(body=fault.body, status=fault.status, headers=fault.headers)
        response = web.Response() if fault.drop == "before" else await handler(request)
        if fault.drop and request.transport:
            request.transport.abort()
        return response
