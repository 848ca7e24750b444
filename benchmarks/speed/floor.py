"""The libraries with no bot around them, in a process of their own. Prints JSON."""

import asyncio
import gc
import json
import sys
import time
from functools import partial
from importlib import import_module

import psutil
from pydantic import SecretStr

from benchmarks.speed.talk import sentence
from gugabobo.llm import Endpoint

CALLS = 60
LIBRARIES = ("aiohttp", "apscheduler.schedulers.asyncio", "fastapi", "sqlalchemy.orm", "uvicorn")


class Unmetered:
    async def admit(self):
        pass

    async def record(self, usage):
        pass


async def cpu_each(call):
    for _ in range(20):
        await call()
    gc.freeze()
    before = time.process_time()
    for _ in range(CALLS):
        await call()
    return 1000 * (time.process_time() - before) / CALLS


async def main(model, url):
    for name in LIBRARIES:
        import_module(name)
    import litellm
    from pydantic_ai import Agent

    from gugabobo.llm.bridge import LiteLLMModel

    endpoint, agent, figures = Endpoint(model, SecretStr(""), url, 60), Agent(), {}

    def alone(history):
        asked = {"role": "user", "content": sentence()}
        return litellm.acompletion(**endpoint.arguments, messages=[*history, asked])

    def both(history):
        model = LiteLLMModel(endpoint, Unmetered(), history=history)
        return agent.run(sentence(), model=model, instructions="Be brief.")

    for size in (0, 370):
        past = [{"role": ("user", "assistant")[n % 2], "content": sentence()} for n in range(size)]
        figures["long" if size else "empty"] = [
            await cpu_each(partial(call, past)) for call in (both, alone)
        ]
    figures["OneBot"] = psutil.Process().memory_info().rss / 2**20
    import_module("aiogram")
    figures["Telegram"] = psutil.Process().memory_info().rss / 2**20
    print(json.dumps(figures))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
