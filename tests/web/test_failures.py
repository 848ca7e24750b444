"""What a request is told while the database is away."""

from contextlib import aclosing
from html import unescape

import httpx

from gugabobo.config.environment import SettingsSource
from gugabobo.services import Services
from gugabobo.web import application
from gugabobo.web.credentials import SESSION_COOKIE, TOKEN_HEADER
from tests.web.conftest import ok

TOKEN = "the-admin-token-of-this-test"


async def test_a_database_that_cannot_be_opened_is_a_503_with_a_cause(tmp_path):
    (tmp_path / "gugabobo.db").mkdir()
    env = {"DATA_DIR": str(tmp_path), "ADMIN_TOKEN": TOKEN, "LANGUAGE": "en"}
    source = SettingsSource(tmp_path / ".env", {f"GUGABOBO_{k}": v for k, v in env.items()})
    async with aclosing(Services(source)) as services:
        served = httpx.ASGITransport(application.create(services), raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=served, base_url="http://127.0.0.1") as client:
            problem = await ok(client.get("/prs", headers={TOKEN_HEADER: TOKEN}), 503)
            page = await client.get("/dashboard", headers={"Cookie": f"{SESSION_COOKIE}=any"})
    assert "database" in problem["detail"]
    assert page.status_code == 503 and problem["detail"] in unescape(page.text)
