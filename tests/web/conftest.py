import re

import httpx
import pytest

from tests.waiting import until


@pytest.fixture
async def stranger(world):
    """A client with no credential, which keeps cookies."""
    async with httpx.AsyncClient(
        base_url=world.url, trust_env=False, verify=False, timeout=60
    ) as client:
        yield client


async def ok(request, status=200):
    response = await request
    assert response.status_code == status, response.text
    return response.json()


async def ended(world, request):
    """Follows the job of a 202."""
    path = f"/executions/{(await ok(request, 202))['job_id']}"

    async def over():
        job = await ok(world.http.get(path))
        return job["finished_at"] and job

    return await until(over, f"{path} to end")


async def link_of(owner):
    return re.search(r"http\S+#gbp_\w+", (await owner.asks("/dashboard")).text)[0]
