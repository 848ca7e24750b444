from types import SimpleNamespace

import httpx
import pytest

from gugabobo.fetching import Unreachable, fetch
from tests.fakes.server import FakeServer


@pytest.fixture
async def services():
    async with httpx.AsyncClient(trust_env=False) as client:
        yield SimpleNamespace(shared=lambda _make: client)


async def test_a_redirect_is_followed_only_if_asked_and_only_on_the_same_site(services):
    async with FakeServer() as site, FakeServer() as other:
        site.fail("/page", status=200, body=b"here")
        site.fail("/moved", status=302, headers={"Location": "/page"}, times=2)
        site.fail("/away", status=302, headers={"Location": f"{other.url}/page"})
        assert (await fetch(services, f"{site.url}/moved", follow=True)).text == "here"
        for path, follow in (("moved", False), ("away", True)):
            with pytest.raises(Unreachable, match="HTTP 302"):
                await fetch(services, f"{site.url}/{path}", follow=follow)
        assert not other.requests


async def test_a_large_or_late_answer_is_refused(services):
    async with FakeServer() as site:
        site.fail("/large", status=200, body=bytes(1_000_001))
        site.fail("/late", status=200, stall=5)
        with pytest.raises(Unreachable, match="> 1 MB"):
            await fetch(services, f"{site.url}/large", most_bytes=1_000_000)
        with pytest.raises(Unreachable, match="TimeoutError"):
            await fetch(services, f"{site.url}/late", seconds=0.05)
