"""The HTTP server. It holds only what must be up first: the channels' routes and `/health`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from importlib import import_module

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gugabobo.app import accept
from gugabobo.errors import Refusal
from gugabobo.messaging import Channel
from gugabobo.ops import release
from gugabobo.ops.health import Health
from gugabobo.services import Services
from gugabobo.web import github_hook


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process handles signals itself: jobs drain while NapCat's socket is still open."""
        yield


class _OnFirstUse:
    """The API and the dashboard, which are slow to build, so that they do not delay the start."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._building: asyncio.Future[ASGIApp] | None = None

    def build(self) -> ASGIApp:
        application: ASGIApp = import_module("gugabobo.web.application").create(self._services)
        return application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._building = self._building or asyncio.ensure_future(asyncio.to_thread(self.build))
        await (await asyncio.shield(self._building))(scope, receive, send)


class _Holding:
    """Until its deployment lets go, a new release answers `/health` alone."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/health" or not release.is_held():
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await Response(status_code=503, headers={"Retry-After": "5"})(scope, receive, send)


def create(services: Services, channels: Collection[Channel]) -> FastAPI:
    gateway = FastAPI(openapi_url=None)

    @gateway.get("/health")
    async def health() -> JSONResponse:
        report = await services.shared(Health).report()
        return JSONResponse(report, 200 if report["status"] == "ok" else 503)

    for channel in channels:
        if routes := channel.routes(partial(accept, services)):
            gateway.include_router(routes)
    gateway.include_router(github_hook.routes(services))
    gateway.mount("/", rest := _OnFirstUse(services))
    if release.is_held():
        rest.build()  # A release whose dashboard cannot be built must not pass for healthy.
        gateway.add_middleware(_Holding)
    return gateway


@asynccontextmanager
async def listening(services: Services, channels: Collection[Channel]) -> AsyncIterator[None]:
    host, port = services.settings.api_host, services.settings.api_port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise Refusal("cli.cannot_listen", host=host, port=port, cause=error.strerror) from None
    # Connections inherit it. Without it, a small answer can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        create(services, channels),
        log_config=None,
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving
