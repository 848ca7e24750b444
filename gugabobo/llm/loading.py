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
    import_module("gugabobo.llm.structured")
    # What they made lasts for good, and a full collection over it would stall every conversation.
    gc.freeze()


async def load() -> None:
    if not _import.cache_info().currsize:
        await asyncio.to_thread(_import)
