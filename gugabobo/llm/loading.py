"""The model libraries take seconds to import, so they load on first need, off the event loop."""

import asyncio
import gc
import os
from functools import cache
from importlib import import_module

# Without these, LiteLLM fetches tables from GitHub, and reads `.env` into the process environment.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "true")
os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")


@cache
def _import() -> None:
    # What they make lasts for good. Collecting over it would cost a second as they load, and
    # afterwards stall every conversation.
    gc.disable()
    try:
        import_module("gugabobo.llm.structured")
        gc.freeze()
    finally:
        gc.enable()


async def load() -> None:
    if not _import.cache_info().currsize:
        await asyncio.to_thread(_import)
