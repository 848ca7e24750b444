"""The HTTP server. It holds only what must be up first: the channels' routes and `/health`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from importlib import import_module

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gugabobo.chat import intake
from gugabobo.errors import Refusal
from gugabobo.messaging import Channel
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

    def _build(self) -> ASGIApp:
        application: ASGIApp = import_module("gugabobo.web.application").create(self._services)
        return application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._building = self._building or asyncio.ensure_future(asyncio.to_thread(self._build))
        await (await asyncio.shield(self._building))(scope, receive, send)


def create(services: Services, channels: Collection[Channel]) -> FastAPI:
    gateway = FastAPI(openapi_url=None)

    @gateway.get("/health")
    async def health() -> JSONResponse:
        await services.db.read(lambda tx: None)
        return JSONResponse({"status": "ok"})

    for channel in channels:
        gateway.include_router(channel.routes(partial(intake.accept, services)))
    gateway.include_router(github_hook.routes(services))
    gateway.mount("/", _OnFirstUse(services))
    return gateway


@asynccontextmanager
async def listening(services: Services, channels: Collection[Channel]) -> AsyncIterator[None]:
    host, port = services.settings.api_host, services.settings.api_port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise Refusal("cli.cannot_listen", host=host, port=port, cause=error.strerror) from None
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
