"""GitHub's optional webhook."""

import hashlib
import hmac
import json
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse

from gugabobo import app
from gugabobo.plumbing import read_at_most
from gugabobo.services import Services

MOST_BYTES = 25 << 20
"""GitHub sends no more."""


def routes(services: Services) -> APIRouter:
    router = APIRouter()

    @router.post("/github/webhook")
    async def receive(request: Request) -> JSONResponse:
        from gugabobo.tasks.projects.hooks import bring_forward

        body = await _signed_body(services, request)
        try:
            # A form is GitHub's default for a new webhook.
            is_form = "x-www-form-urlencoded" in request.headers.get("content-type", "")
            payload = json.loads(parse_qs(body.decode())["payload"][0] if is_form else body)
        except (KeyError, ValueError, RecursionError):
            raise HTTPException(400, services.text("projects.hook_not_json")) from None
        event = request.headers.get("x-github-event", "")
        schedules = list(app.schedules(services, app.CAPACITY))
        scans = await services.db.write(bring_forward, services, schedules, event, payload)
        return JSONResponse({"scans": scans}, 202)

    return router


async def _signed_body(services: Services, request: Request) -> bytes:
    if not (secret := services.settings.github_webhook_secret.get_secret_value()):
        raise HTTPException(503, services.text("projects.hook_off"))
    if (body := await read_at_most(request.stream(), MOST_BYTES)) is None:
        raise HTTPException(413)
    expected = f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"
    given = request.headers.get("x-hub-signature-256", "")
    if not hmac.compare_digest(given.encode(), expected.encode()):
        raise HTTPException(401, services.text("projects.hook_unsigned"))
    return body
