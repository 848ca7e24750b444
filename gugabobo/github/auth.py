"""Where the token comes from: the settings, a GitHub App, or the local `gh` login."""

import asyncio
import time
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.github.errors import Missing

if TYPE_CHECKING:
    from gugabobo.github.transport import Transport

# Time enough for the clone or push that a token is fetched for.
MARGIN_SECONDS = 600
GH_SECONDS = 20


def web_host(api_url: str) -> str:
    return (urlsplit(api_url).hostname or "").removeprefix("api.")


class Credentials:
    def __init__(self, settings: Settings, api: "Transport") -> None:
        self._settings = settings
        self._api = api
        self._lock = asyncio.Lock()
        self._token = ""
        self._expires = 0.0
        self._installation = settings.github_app_installation_id

    async def token(self) -> str:
        async with self._lock:
            if time.time() > self._expires - MARGIN_SECONDS:
                self._token, self._expires = await self._fetch()
            return self._token

    def discard(self, token: str) -> bool:
        """Forgets a token that was refused. True if asking again may give another."""
        if token == self._token:
            self._expires = 0
        return self._settings.github_auth != "token"

    async def as_app(self, method: str, path: str) -> Any:
        return (await self._api.send(method, path, token=self._signed())).json()

    async def _fetch(self) -> tuple[str, float]:
        if self._settings.github_auth == "app":
            self._installation = self._installation or await self._find_installation()
            path = f"/app/installations/{self._installation}/access_tokens"
            grant = await self.as_app("POST", path)
            return grant["token"], datetime.fromisoformat(grant["expires_at"]).timestamp()
        if self._settings.github_auth == "gh":
            return await self._ask_gh(), float("inf")
        if not (token := self._settings.github_token.get_secret_value()):
            raise Refusal("github.no_token")
        # httpx would quote a malformed header, token and all, in its error.
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise Refusal("github.malformed_token")
        return token, float("inf")

    async def _find_installation(self) -> int:
        if not (owner := self._settings.github_organization or self._settings.github_owner):
            raise Refusal("github.app_incomplete")
        for kind in ("orgs", "users"):
            try:
                return int((await self.as_app("GET", f"/{kind}/{owner}/installation"))["id"])
            except Missing:
                continue
        raise Refusal("github.app_not_installed", owner=owner)

    def _signed(self) -> str:
        import jwt

        app, path = self._settings.github_app_id, self._settings.github_app_private_key_file
        if not (app and path):
            raise Refusal("github.app_incomplete")
        now = int(time.time())
        claims = {"iat": now - 60, "exp": now + 480, "iss": app}
        try:
            return jwt.encode(claims, path.read_text("utf-8-sig"), "RS256")
        except (OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError) as error:
            raise Refusal("github.app_key", path=path, cause=type(error).__name__) from None

    async def _ask_gh(self) -> str:
        import subprocess

        host = web_host(self._settings.github_api_url)
        command = ["gh", "auth", "token", "--hostname", host]
        try:
            output = await asyncio.to_thread(
                subprocess.check_output,
                command,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=GH_SECONDS,
            )
        except (OSError, subprocess.SubprocessError):
            raise Refusal("github.gh_login", host=host) from None
        return output.decode().strip()
