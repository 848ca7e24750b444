"""The two ways in: NapCat's HTTP client and its reverse WebSocket. Both prove the shared token."""

import asyncio
import hmac
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse

from gugabobo.db import Json
from gugabobo.plumbing import read_at_most
from gugabobo_onebot.api import Api, Socket, Unreachable
from gugabobo_onebot.events import Malformed

MOST_EVENT_BYTES = 1 << 20
MOST_EVENTS_IN_HAND = 2000
log = logging.getLogger("gugabobo.onebot")


def router(
    token: str,
    api: Api,
    handle: Callable[[Json], Awaitable[None]],
    check: Callable[[], Awaitable[Json]],
) -> APIRouter:
    async def events(request: Request) -> Response:
        # NapCat sends chunks and no Content-Length, so the size is only known by counting.
        if (body := await read_at_most(request.stream(), MOST_EVENT_BYTES)) is None:
            return _refuse(413, f"An event may hold {MOST_EVENT_BYTES} bytes.")
        if not (_is_signed(request, body, token) or _has_bearer(request, token)):
            return _refuse(401, "The token in NapCat must equal GUGABOBO_NAPCAT_ACCESS_TOKEN.")
        try:
            await handle(_decode(body))
        except Malformed as error:
            return _refuse(400, f"Not a OneBot v11 event: {error}")
        # NapCat carries out a response's body as a command, so there is none.
        return Response(status_code=204)

    async def socket(connection: WebSocket) -> None:
        if not _has_bearer(connection, token):
            log.warning("Refused a OneBot socket: its token is not GUGABOBO_NAPCAT_ACCESS_TOKEN")
            return await connection.close(1008)
        await connection.accept()
        return await _serve(connection, api, handle)

    async def status(request: Request) -> Response:
        if not _has_bearer(request, token):
            return Response(status_code=401)
        return JSONResponse(await check())

    routes = APIRouter()
    routes.add_route("/onebot/v11/status", status, methods=["POST"], include_in_schema=False)
    routes.add_route("/onebot/v11/events", events, methods=["POST"])
    routes.add_websocket_route("/onebot/v11/ws", socket)
    return routes


async def _serve(
    connection: WebSocket, api: Api, handle: Callable[[Json], Awaitable[None]]
) -> None:
    async def send(frame: str) -> None:
        try:
            await connection.send_text(frame)
        except (WebSocketDisconnect, RuntimeError):
            raise Unreachable("NapCat's socket is closed") from None

    async def take(event: Json) -> None:
        try:
            await handle(event)
        except Exception:
            # Closing would also lose every event until NapCat connects again.
            log.exception("Could not take an event from NapCat")
        finally:
            room.release()

    socket, room = Socket(send), asyncio.Semaphore(MOST_EVENTS_IN_HAND)
    if connection.headers.get("x-client-role", "").lower() != "event":
        api.sockets.append(socket)
    # All chats and all answers to our calls share the socket, so reading it does not wait for an
    # event to be stored. The sink keeps each chat in order.
    async with asyncio.TaskGroup() as events:
        try:
            while (received := await connection.receive())["type"] == "websocket.receive":
                if (event := _sort(received, socket)) is not None:
                    await room.acquire()
                    events.create_task(take(event))
        finally:
            if socket in api.sockets:
                api.sockets.remove(socket)
            socket.closed()


def _sort(received: Mapping[str, Any], socket: Socket) -> Json | None:
    """Gives an event back, and passes an answer on to its caller."""
    try:
        frame = _decode(received.get("text") or received.get("bytes") or "")
        if "post_type" in frame:
            return frame
        socket.answered(frame)
    except Exception:
        log.exception("Could not take a frame from NapCat")
    return None


def _decode(raw: str | bytes) -> Json:
    try:
        return dict(json.loads(raw))
    except (ValueError, TypeError, RecursionError):
        raise Malformed("it is not a JSON object") from None


def _is_signed(request: Request, body: bytes, token: str) -> bool:
    expected = "sha1=" + hmac.digest(token.encode(), body, "sha1").hex()
    return hmac.compare_digest(request.headers.get("x-signature", "").encode(), expected.encode())


def _has_bearer(connection: HTTPConnection, token: str) -> bool:
    given = connection.headers.get("authorization", "")
    return hmac.compare_digest(given.encode(), f"Bearer {token}".encode())


def _refuse(status: int, detail: str) -> Response:
    log.warning("Refused a OneBot event. %s", detail)
    return JSONResponse({"detail": detail}, status)
