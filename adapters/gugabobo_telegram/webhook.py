"""The address that Telegram posts to. An update says who the owner is, so it must be signed."""

import hmac
import json

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from gugabobo.messaging import Sink
from gugabobo.plumbing import read_at_most
from gugabobo_telegram.connection import FAILURES
from gugabobo_telegram.receiving import WEBHOOK_PATH, Receiver

LARGEST_BODY = 1 << 20


def _refuse(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


def routes(receiver: Receiver, sink: Sink, *, replies: bool) -> APIRouter:
    async def events(request: Request) -> JSONResponse:
        if not receiver.secret:
            return _refuse(403, "GUGABOBO_TELEGRAM_WEBHOOK_SECRET is not set")
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(given.encode(), receiver.secret.encode()):
            return _refuse(401, "The secret token is missing or wrong")
        if (body := await read_at_most(request.stream(), LARGEST_BODY)) is None:
            return _refuse(413, f"The body is over {LARGEST_BODY} bytes")
        try:
            update = json.loads(body)
        except (ValueError, RecursionError):
            return _refuse(400, "The body is not JSON")
        try:
            await receiver.take(update, sink)
        except FAILURES:
            return _refuse(503, "Telegram could not be asked for the bot's username")
        return JSONResponse({"ok": True, "reply_enabled": replies})

    router = APIRouter()
    router.add_route(WEBHOOK_PATH, events, methods=["POST"])
    return router
