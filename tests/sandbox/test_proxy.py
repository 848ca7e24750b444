"""What a repository's set-up can reach, from the real container. Every server is the test's own."""

import random
import tomllib
from contextlib import aclosing
from hashlib import sha256
from ipaddress import ip_address, ip_network
from zipfile import ZipFile

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from gugabobo.errors import Refusal
from gugabobo.sandbox import CheckConfig, Outcome, Sandbox
from gugabobo.sandbox.checks import cargo, mirrors
from gugabobo.sandbox.relay import destinations

PACKAGE = random.Random(0).randbytes(3_000_000)
FETCH = """
import hashlib, http.client, os, sys, urllib.parse, urllib.request
from concurrent.futures import ThreadPoolExecutor

def directly(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()

def plainly(url):
    return urllib.request.urlopen(url).read()

def tunnelled(url):
    proxy = http.client.HTTPConnection(urllib.parse.urlsplit(os.environ["https_proxy"]).netloc)
    proxy.set_tunnel(urllib.parse.urlsplit(url).netloc)
    proxy.request("POST", "/package?v=1", body=b"x" * 700_000)
    return proxy.getresponse().read()

def attempt(order):
    try:
        return hashlib.sha256(globals()[order[0]](order[1])).hexdigest()
    except (OSError, KeyError):
        return "unreachable"

print(*ThreadPoolExecutor(20).map(attempt, zip(sys.argv[1::2], sys.argv[2::2])))
"""
ARRIVED = sha256(PACKAGE).hexdigest()


@pytest.fixture
async def serving():
    """Starts a server of one package, which notes how much each caller sent."""
    started = []

    async def start(host):
        async def package(request):
            assert request.query["v"] == "1" and "Proxy-Connection" not in request.headers
            server.received.append(len(await request.read()))
            return web.Response(body=PACKAGE)

        (app := web.Application()).router.add_route("*", "/package", package)
        started.append(server := Server(app, host=host))
        await server.start_server()
        server.received, server.url = [], f"http://{host}:{server.port}/package?v=1"
        return server

    yield start
    for server in started:
        await server.close()


@pytest.fixture
def setting_up(settings, repository, runner_image):
    repository.push({"fetch.py": FETCH})

    async def run(*orders, then="true", **changed):
        fetch = f"python3 fetch.py {' '.join(orders)} > /dependencies/got; {then}"
        async with (
            aclosing(Sandbox(settings.model_copy(update=changed))) as sandbox,
            sandbox.workspace(repository.remote, name="task-1") as workspace,
        ):
            verdict = await workspace.check(CheckConfig([fetch], ["cat /dependencies/got"]))
        return verdict.checks[0]

    return run


async def test_by_default_a_set_up_cannot_reach_this_host(setting_up, serving, this_host):
    near, loopback = await serving(this_host), await serving("127.0.0.1")
    urls = (near.url, loopback.url, loopback.url.replace("127.0.0.1", "localhost"))
    orders = [f"{way} {url}" for way in ("directly", "plainly", "tunnelled") for url in urls]
    assert (await setting_up(*orders)).output.split() == ["unreachable"] * 9
    assert not near.received and not loopback.received

    failed = await setting_up(f"tunnelled {near.url}", then="false")
    assert failed.outcome is Outcome.SETUP_FAILED
    assert f"{this_host}:{near.port}" in failed.output and "RUNNER_SETUP_ENV" in failed.output


@pytest.mark.slow
async def test_a_configured_mirror_is_reached_and_its_neighbour_is_not(setting_up, serving):
    mirror, neighbour = await serving("127.0.0.1"), await serving("127.0.0.1")
    orders = [f"{way} {mirror.url}" for way in ("plainly", "tunnelled")] * 10
    named = f"GOPROXY=http://me:word@127.0.0.1:{mirror.port},direct"
    result = await setting_up(*orders, f"tunnelled {neighbour.url}", runner_setup_env=named)
    assert result.output.split() == [ARRIVED] * 20 + ["unreachable"]
    assert sorted(mirror.received) == [0] * 10 + [700_000] * 10 and not neighbour.received


@pytest.mark.slow
async def test_another_host_needs_both_a_public_address_and_a_web_port(
    setting_up, serving, monkeypatch
):
    public, wrong_port = await serving("127.0.0.2"), await serving("127.0.0.2")
    private = await serving("127.0.0.1")
    monkeypatch.setattr(destinations, "WEB_PORTS", (public.port, private.port))
    monkeypatch.setattr(destinations, "is_public", lambda address, _: str(address) == "127.0.0.2")
    urls = [public.url, wrong_port.url, private.url, private.url.replace("127.0.0.1", "localhost")]
    result = await setting_up(*(f"tunnelled {url}" for url in urls))
    assert result.output.split() == [ARRIVED, *["unreachable"] * 3]
    assert not wrong_port.received and not private.received


@pytest.mark.slow
async def test_a_failed_set_up_does_not_show_a_mirrors_secrets(setting_up):
    env = "INDEX=http://me:pass%20word-1@127.0.0.1:1/ MIRROR_TOKEN='marked-word-2'"
    said = 'echo "$INDEX" "$MIRROR_TOKEN" "pass word-1"; false'
    failed = await setting_up(then=said, runner_setup_env=env)
    assert failed.output.strip() == "http://me:[redacted]@127.0.0.1:1/ [redacted] [redacted]"


async def test_an_unclosed_quote_among_the_mirrors_is_explained(setting_up):
    with pytest.raises(Refusal, match="GUGABOBO_RUNNER_SETUP_ENV"):
        await setting_up(runner_setup_env="GOFLAGS='-mod=mod")


async def test_a_proxy_of_the_owners_needs_a_network(setting_up, serving):
    theirs = f"https_proxy=http://127.0.0.1:{(await serving('127.0.0.1')).port}"
    with pytest.raises(Refusal, match="GUGABOBO_RUNNER_SETUP_NETWORK"):
        await setting_up(runner_setup_env=theirs)


@pytest.mark.slow
async def test_go_downloads_from_a_mirror_on_this_hosts_loopback(
    settings, repository, runner_image, tmp_path
):
    (versions := tmp_path / "mirror/example.com/lib/@v").mkdir(parents=True)
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    (versions / "v1.0.0.mod").write_text("module example.com/lib\n")
    with ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/lib@v1.0.0/lib.go", "package lib\nconst Answer = 42\n")
    main = 'package main\nimport "example.com/lib"\nfunc main() { println(lib.Answer) }\n'
    repository.push({"go.mod": "module app\nrequire example.com/lib v1.0.0\n", "main.go": main})
    (app := web.Application()).router.add_static("/", tmp_path / "mirror")
    async with Server(app) as mirror:
        env = f"GOPROXY=http://127.0.0.1:{mirror.port} GOSUMDB=off GOFLAGS='-mod=mod -modcacherw'"
        async with (
            aclosing(Sandbox(settings.model_copy(update={"runner_setup_env": env}))) as sandbox,
            sandbox.workspace(repository.remote, name="task-1") as workspace,
        ):
            [check] = (await workspace.check(CheckConfig(checks=["go run ."]))).checks
    assert (check.outcome, check.output.strip()) == (Outcome.PASSED, "42")


def test_cargo_is_told_of_its_registries_and_of_no_secret(tmp_path):
    env = {
        "CARGO_REGISTRIES_MIRROR_INDEX": (url := "sparse+http://127.0.0.1:1/"),
        "CARGO_REGISTRIES_MIRROR_TOKEN": "word",
        "CARGO_REGISTRIES_OUR_OWN_INDEX": url,
        "CARGO_REGISTRIES_LOCKED_INDEX": "sparse+http://me:word@127.0.0.1:1/",
        "CARGO_REGISTRIES_TOKENED_INDEX": "sparse+http://token@127.0.0.1:1/",
    }
    cargo.configure(tmp_path / "cargo", env)
    assert tomllib.loads((tmp_path / "cargo/config.toml").read_text()) == {
        "registries": {name: {"index": url} for name in ("mirror", "our-own", "our_own")},
        "source": {"crates-io": {"replace-with": "mirror"}},
    }


@pytest.mark.parametrize("login", ["me:word", "word", "word:"])
def test_which_part_of_a_login_is_the_secret(login):
    assert mirrors.passwords(f"A=https://{login}@127.0.0.1/ B=ssh://git@127.0.0.1/") == ["word"]


def test_which_addresses_are_public():
    attached = [ip_network("11.1.1.0/24"), ip_network("2400:1:1:1::/64")]
    public = ["11.1.2.1", "2400:1:1:2::1"]
    others = "127.0.0.1 0.0.0.0 10.0.0.1 172.17.0.1 192.168.1.1 100.64.0.1 169.254.1.1 224.0.0.1"
    others += " :: ::1 fe80::1 fd00::1 ff0e::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::1"
    others += " 11.1.1.7 ::ffff:11.1.1.7 2400:1:1:1::7"
    every = [*public, *others.split()]
    assert [one for one in every if destinations.is_public(ip_address(one), attached)] == public
    assert any(ip_address("127.0.0.1") in net for net in destinations.attached_networks())
