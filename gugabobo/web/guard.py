"""Stands before every route, so that a new one is closed unless it is listed here."""

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gugabobo.db import DatabaseAway
from gugabobo.errors import Refusal
from gugabobo.people.sessions import passes
from gugabobo.web import credentials, failures
from gugabobo.web.dashboard.rendering import SIGN_IN, STATIC
from gugabobo.web.visit import services_of, text_for

MOST_BYTES = 1 << 20
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close", "code": 1008})
        request, size = Request(scope), 0
        is_static = scope["path"].startswith(f"{STATIC}/")

        async def limited() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MOST_BYTES:
                raise HTTPException(413, text_for(request)("web.too_large", most=MOST_BYTES))
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-cache" if is_static else "no-store"}
                MutableHeaders(scope=message).update(HEADERS | caching)
            await send(message)

        try:
            if scope["path"] == SIGN_IN:
                passes.require_token(services_of(request).settings)
                credentials.check_browser(request)
            elif not is_static:
                request.state.actor = await credentials.identify(request)
        except (Refusal, DatabaseAway) as error:
            return await (await failures.answer(request, error))(scope, receive, hardened)
        return await self._app(scope, limited, hardened)
