"""The model libraries take seconds to import, so they load on first need, off the event loop."""

import asyncio
import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

# Without these, LiteLLM fetches tables from GitHub, and reads `.env` into the process environment.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "true")
os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
# In a terminal, Pydantic AI would print a banner and look for a newer release of itself.
os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
# Its own thread, or a dozen waiting callers would take every one that other work could use.
_importer = ThreadPoolExecutor(1, "import")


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
        await asyncio.get_running_loop().run_in_executor(_importer, _import)


def preload() -> None:
    """Starts what `load` will wait for, for a caller that has something else to wait for first."""
    if not _import.cache_info().currsize:
        asyncio.get_running_loop().run_in_executor(_importer, _import)
