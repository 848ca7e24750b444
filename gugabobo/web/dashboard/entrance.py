"""Signing in and out, and the static files."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from gugabobo.people.roles import ADMINISTRATOR
from gugabobo.people.sessions import passes
from gugabobo.reports import panel
from gugabobo.web.api.shapes import Body
from gugabobo.web.credentials import SESSION_COOKIE, Unidentified
from gugabobo.web.dashboard.rendering import ROOT, SIGN_IN, STATIC, render
from gugabobo.web.visit import Visit, services_of

router = APIRouter()
FILES = {path.name: path for path in (Path(__file__).parent.parent / "static").iterdir()}
FILES |= panel.FILES


class Proof(Body):
    token: str = ""
    link: str = ""


@router.get("/")
async def front_door() -> Response:
    return RedirectResponse(ROOT)


@router.get(STATIC + "/{name}")
async def static_file(request: Request, name: str) -> Response:
    if name not in FILES:
        raise HTTPException(404)
    response = FileResponse(FILES[name], stat_result=FILES[name].stat())
    unchanged = request.headers.get("if-none-match") == response.headers["etag"]
    return Response(status_code=304) if unchanged else response


@router.get(SIGN_IN)
async def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in")


@router.post(SIGN_IN)
async def sign_in(request: Request, proof: Proof) -> Response:
    services = services_of(request)
    if proof.link:
        secret = await services.db.write(passes.redeem_link, services.settings, proof.link)
    else:
        request.app.state.guesses.check(request, proof.token, attempt=object())
        secret = await services.db.write(passes.open_session, services.settings, ADMINISTRATOR)
    if not secret:
        raise Unidentified("web.link_spent")
    response = Response(status_code=204)
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(passes.SESSION_LASTS.total_seconds()),
        httponly=True,
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
    )
    return response


@router.post(f"{ROOT}/sign-out")
async def sign_out(visit: Visit) -> Response:
    secret = visit.request.cookies.get(SESSION_COOKIE, "")
    await visit.db.write(passes.close_session, visit.settings, secret)
    response = Response(status_code=204)
    response.delete_cookie(SESSION_COOKIE)
    return response
