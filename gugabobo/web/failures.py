"""Each error as a status and a cause: JSON for programs, and a page for a browser."""

import logging
from math import ceil

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from gugabobo.db import DatabaseAway
from gugabobo.errors import Forbidden, Later, NotFound, Refusal
from gugabobo.github import Unavailable
from gugabobo.locales import terms
from gugabobo.people.sessions.passes import AdministrationOff
from gugabobo.plumbing import encodable
from gugabobo.web.credentials import GUESS_SECONDS, TooManyGuesses, Unidentified
from gugabobo.web.dashboard.rendering import ROOT, SIGN_IN, render
from gugabobo.web.visit import services_of, text_for

log = logging.getLogger(__name__)
EXPECTED = (Refusal, Later, Unavailable, DatabaseAway, RequestValidationError, HTTPException)
STATUSES = {
    Unidentified: 401,
    Forbidden: 403,
    NotFound: 404,
    TooManyGuesses: 429,
    AdministrationOff: 503,
    Refusal: 400,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(GUESS_SECONDS)}}


class Problem(BaseModel):
    detail: str


def _invalid(request: Request, error: RequestValidationError) -> tuple[int, str]:
    """Never echoes the input, which may be a secret."""
    errors = error.errors()[:10]
    if error.body is None and (field := getattr(request.scope.get("route"), "body_field", None)):
        # No body at all is answered as an empty one is, which names what is needed.
        in_body = field.validate({}, loc=("body",))[1]
        errors = [item for item in errors if item["loc"] != ("body",)] + in_body or errors
    unconfirmed = any(item["loc"][-1] == "confirm_text" for item in errors)
    text = text_for(request)
    lines = (f"{'.'.join(map(str, item['loc']))}: {terms.fault(text, item)}" for item in errors)
    return 400 if unconfirmed else 422, "; ".join(dict.fromkeys(lines))


def _explain(request: Request, error: Exception) -> tuple[int, str, dict[str, str]]:
    text = text_for(request)
    match error:
        case Refusal():
            status = next(code for kind, code in STATUSES.items() if isinstance(error, kind))
            return status, error.render(text), HEADERS.get(status, {})
        case Later():
            wait = {"Retry-After": str(ceil(error.seconds))}
            return 429, text("cli.try_later", cause=error), wait
        case DatabaseAway():
            # The cause may name a host, and whoever asks may not have signed in.
            log.warning("A request cannot use the database: %s", error)
            return 503, text("web.database_away"), {}
        case RequestValidationError() if isinstance(error.body, bytes):
            return 422, text("web.needs_json"), {}
        case RequestValidationError():
            return *_invalid(request, error), {}
        case HTTPException(status_code=404 | 405 as status):
            return status, text(f"web.status_{status}"), dict(error.headers or {})
        case HTTPException():
            return error.status_code, error.detail, dict(error.headers or {})
    return 502, text("review.github_failed", detail=error), {}


async def answer(request: Request, error: Exception) -> Response:
    status, detail, headers = _explain(request, error)
    detail = encodable(services_of(request).redact(detail))
    path = request.scope["path"]
    if request.method == "GET" and (path == "/" or path.startswith(ROOT)):
        if status == 401:
            return RedirectResponse(SIGN_IN, 303)
        return render(request, "error", status, code=status, detail=detail)
    return JSONResponse({"detail": detail}, status, headers)
