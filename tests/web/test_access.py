"""Who gets in, and who does not."""

import hmac
import re

import pytest
from fastapi.routing import iter_route_contexts

from gugabobo.config.environment import SettingsSource
from gugabobo.services import Services
from gugabobo.web import application, gateway
from scripts.reference import ROOT
from tests.web.conftest import link_of, ok
from tests.world import ADMIN_TOKEN
from tests.world.people import kept_bytes

SIGN_IN = "/dashboard/sign-in"
STATIC = "/dashboard/static/{name}"


@pytest.fixture
async def routes(world):
    """Every method and path that the server has, a channel's included."""
    world.configure(telegram_webhook_secret="hook-secret", github_webhook_secret="hook-secret")
    services = Services(SettingsSource(world.home / ".env", world.env))
    servers = (gateway.create(services, services.channels.values()), application.create(services))
    found = [route for server in servers for route in iter_route_contexts(server.routes)]
    await services.aclose()
    return {(m, r.path) for r in found for m in r.methods or () if m != "HEAD"}


async def walk(client, routes, **how):
    answers = {}
    for method, path in routes:
        filled = re.sub("{.*?}", "1", path.replace(STATIC, "/dashboard/static/frame.css"))
        answers[method, path] = await client.request(method, filled, json={}, **how)
    return answers


async def test_only_health_sign_in_and_static_files_are_open(world, routes, stranger):
    await world.start()
    assert {("POST", "/github/webhook"), ("GET", "/metrics"), ("GET", "/openapi.json")} < routes
    for headers in ({"Authorization": "Bearer wrong"}, {"Cookie": "gugabobo_session=x"}, {}):
        answers = await walk(stranger, routes - {("POST", SIGN_IN)}, headers=headers)
        let_in = {
            path
            for (_, path), answer in answers.items()
            if answer.status_code != 401 and answer.headers.get("location") != SIGN_IN
        }
        assert let_in == {"/health", SIGN_IN, STATIC}
    await ok(stranger.get("/status", headers={"X-Gugabobo-Admin-Token": ADMIN_TOKEN}))

    for guess in range(10):
        await stranger.get("/status", headers={"Authorization": f"Bearer guess-{guess}"})
    await ok(world.http.get("/status"), 429)


@pytest.mark.parametrize("token", ["", "change-me"])
async def test_a_placeholder_token_turns_administration_off(world, routes, stranger, token):
    owner = world.owner()
    await world.start(admin_token=token)
    ours = {r for r in routes if not re.match("/(health|telegram|onebot|github/)|" + STATIC, r[1])}
    answers = await walk(stranger, ours, headers={"X-Gugabobo-Admin-Token": token})
    assert {answer.status_code for answer in answers.values()} == {503}
    assert "GUGABOBO_ADMIN_TOKEN" in await owner.asks("/dashboard")


async def test_a_session_is_good_only_on_our_own_pages(world, stranger):
    await world.start(public_url="https://bot.example")
    elsewhere, rebound = {"Origin": "http://127.0.0.1:1"}, {"Host": "elsewhere.example"}
    proof = {"token": f" {ADMIN_TOKEN}\n"}
    for headers in (elsewhere, rebound):
        await ok(stranger.post(SIGN_IN, json=proof, headers=headers), 403)
    proxied = await stranger.post(SIGN_IN, json=proof, headers={"Origin": "https://bot.example"})
    assert "Secure" in proxied.headers["set-cookie"]
    cookie = (await stranger.post(SIGN_IN, json=proof)).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie

    page = await stranger.get("/dashboard/settings")
    assert "script-src 'self';" in page.headers["content-security-policy"]
    shown = page.text + (await stranger.get("/settings")).text
    secrets = [value for name, value in world.env.items() if name.endswith(("_KEY", "_TOKEN"))]
    assert len(secrets) > 3 and not [secret for secret in secrets if secret in shown]

    csrf = {"X-CSRF-Token": re.search('data-csrf="(.+?)"', page.text)[1]}
    wish = {"content": "shorter answers"}
    for headers in ({}, {"X-CSRF-Token": "0"}, csrf | elsewhere, csrf | rebound):
        await ok(stranger.post("/feedbacks", json=wish, headers=headers), 403)
    await ok(stranger.post("/feedbacks", json=wish, headers=csrf))
    await ok(stranger.post("/feedbacks", json={"content": "x" * 2**20}, headers=csrf), 413)
    assert len(await ok(stranger.get("/feedbacks"))) == 1

    await stranger.post("/dashboard/sign-out", headers=csrf)
    await ok(stranger.get("/status", headers={"Cookie": cookie.partition(";")[0]}), 401)

    for guess in range(10):
        await ok(stranger.post(SIGN_IN, json={"token": f"guess-{guess}"}), 401)
    await ok(stranger.post(SIGN_IN, json=proof), 429)
    await ok(world.http.get("/status"), 429)


async def test_a_link_works_once_and_only_while_its_holder_is_an_owner(world, platform, stranger):
    name = "qq" if platform is world.qq else "telegram"
    friend = platform.person("3003", "friend")
    await world.start(language="en")
    assert "gbp_" not in await friend.asks("/dashboard")
    await ok(world.http.post("/access-rules", json={"subject": f"{name}:3003", "role": "owner"}))

    replaced, link = [(await link_of(friend)).partition("#")[2] for _ in range(2)]
    await ok(stranger.get("/status", headers={"Cookie": f"gugabobo_session={link}"}), 401)
    await ok(stranger.post(SIGN_IN, json={"link": replaced}), 401)
    assert (await stranger.post(SIGN_IN, json={"link": link})).status_code == 204
    await ok(stranger.post(SIGN_IN, json={"link": link}), 401)
    assert (await ok(stranger.get("/audit-logs")))[0]["actor"] == f"{name}:3003"
    await friend.asks(f"what is {link}?")
    assert link.encode() not in kept_bytes(world)

    for role in ("trusted", "owner"):
        await ok(world.http.post("/access-rules", json={"subject": f"{name}:3003", "role": role}))
        await ok(stranger.get("/status"), 401)


async def test_githubs_webhook_is_closed_until_it_has_a_secret(world):
    await world.start()
    signature = "sha256=" + hmac.new(b"", b"{}", "sha256").hexdigest()
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Event": "ping"}
    answer = await world.http.post("/github/webhook", content=b"{}", headers=headers)
    assert answer.status_code == 503


def test_the_manuals_table_names_only_routes_that_exist(routes):
    table = (ROOT / "docs/api.md").read_text("utf-8").partition("## Routes")[2].partition("##")[0]
    named = re.findall(r"`(?:[A-Z]+ )?(…?)(/[^`]*)`", table)
    paths = [path for _, path in routes]
    assert len(named) > 60
    for is_short, name in named:
        assert any(path.endswith(name) if is_short else path == name for path in paths), name
