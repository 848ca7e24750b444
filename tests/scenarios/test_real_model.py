"""A chat turn against a real llama.cpp server. `scripts/small_model.py` says how to get one."""

import os
import subprocess

import httpx
import pytest

from gugabobo.spend.tables import ModelCall
from tests.ports import free_port
from tests.waiting import until

SERVER, MODEL = os.environ.get("TEST_LLAMA_SERVER"), os.environ.get("TEST_LLAMA_MODEL")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (SERVER and MODEL), reason="needs TEST_LLAMA_SERVER, TEST_LLAMA_MODEL"),
]


@pytest.fixture
async def llama():
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --temp 0 -n 40 -c 4096 -np 1 -t 1 --jinja"
    with subprocess.Popen([SERVER, "-m", MODEL, *options.split()]) as server:

        def is_ready():
            assert server.poll() is None
            try:
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            except httpx.TransportError:
                return False

        try:
            await until(is_ready, seconds=120)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


async def test_a_real_model_answers_whole_and_streamed_and_its_cache_hits(world, llama):
    (world.home / "soul.md").write_text("You are a helpful penguin.")
    (world.home / "rules.md").write_text("Answer in one sentence.")
    settings = {"llm_provider": "openai/small", "llm_base_url": llama, "llm_timeout_seconds": 120}
    await world.start(language="en", **settings)
    qq, telegram = world.qq.person(301), world.telegram.person(401)
    assert "Paris" in await qq.asks("What is the capital of France?")
    assert "Paris" in await telegram.asks("What is the capital of France?")
    assert "Tokyo" in await telegram.asks("What is the capital of Japan?")
    calls = world.rows(ModelCall)
    assert [call.output_tokens > 0 for call in calls] == [True] * 3
    assert calls[-1].cached_tokens > 0
    assert not world.models.calls
