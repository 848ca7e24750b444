"""Who is asking: the holder of the admin token, or a browser with a session."""

import hmac
import time
from collections.abc import Hashable
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request

from gugabobo.errors import Forbidden, Refusal
from gugabobo.people import Actor
from gugabobo.people.roles import ADMINISTRATOR
from gugabobo.people.sessions import passes
from gugabobo.web.visit import services_of

SESSION_COOKIE = "gugabobo_session"
TOKEN_HEADER = "X-Gugabobo-Admin-Token"
CSRF_HEADER = "X-CSRF-Token"
MOST_GUESSES = 10
GUESS_SECONDS = 300
MOST_CLIENTS = 10_000


class Unidentified(Refusal):
    """No credential, or a wrong one."""


class TooManyGuesses(Refusal):
    pass


class Guesses:
    """The recent wrong tokens of each client address."""

    def __init__(self) -> None:
        self._wrong: dict[str, dict[Hashable, float]] = {}

    def check(self, request: Request, given: str, *, attempt: Hashable) -> None:
        """Tries with the same `attempt` count as one."""
        client, now = request.client.host if request.client else "", time.monotonic()
        wrong = {k: at for k, at in self._wrong.get(client, {}).items() if now - at < GUESS_SECONDS}
        if len(wrong) >= MOST_GUESSES:
            raise TooManyGuesses("web.too_many_guesses", minutes=GUESS_SECONDS // 60)
        token = passes.require_token(services_of(request).settings)
        if hmac.compare_digest(given.strip().encode(), token.encode()):
            return
        self._wrong[client] = wrong | {attempt: now}
        if len(self._wrong) > MOST_CLIENTS:
            del self._wrong[next(iter(self._wrong))]
        raise Unidentified("web.wrong_token")


def csrf_token(request: Request) -> str:
    return sha256(f"csrf {request.cookies.get(SESSION_COOKIE, '')}".encode()).hexdigest()


def _is_ours(request: Request, host: str) -> bool:
    """Another site can point a name of its own at this server, but not an IP address."""
    settings = services_of(request).settings
    names = ("localhost", settings.api_host, urlsplit(settings.address).hostname)
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False


def check_browser(request: Request) -> None:
    host = request.headers.get("host", "")
    if not _is_ours(request, host):
        raise Forbidden("web.wrong_host")
    public = urlsplit(services_of(request).settings.address)
    ours = (None, f"http://{host}", f"https://{host}", f"{public.scheme}://{public.netloc}".lower())
    if request.headers.get("origin") not in ours:
        raise Forbidden("web.wrong_origin")


async def identify(request: Request) -> Actor:
    services, headers = services_of(request), request.headers
    passes.require_token(services.settings)
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    if token := headers.get(TOKEN_HEADER) or (scheme.lower() == "bearer" and bearer):
        # A script that repeats an old token is not guessing, and must not lock its owner out.
        request.app.state.guesses.check(request, token, attempt=hash(token))
        return ADMINISTRATOR
    if not (secret := request.cookies.get(SESSION_COOKIE)):
        raise Unidentified("web.sign_in_first")
    check_browser(request)
    if not (actor := await services.db.read(passes.holder, services.settings, secret)):
        await services.db.write(passes.close_session, services.settings, secret)
        raise Unidentified("web.sign_in_first")
    proof = headers.get(CSRF_HEADER, "").encode()
    if request.method != "GET" and not hmac.compare_digest(proof, csrf_token(request).encode()):
        raise Forbidden("web.wrong_csrf")
    return actor
