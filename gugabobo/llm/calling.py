"""A true deadline, and LiteLLM's errors as ours."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import litellm
import openai

from gugabobo.llm.endpoints import Endpoint
from gugabobo.llm.failures import ModelRefusal, ModelTimeout, failure_of


@asynccontextmanager
async def calling(endpoint: Endpoint) -> AsyncIterator[None]:
    model = endpoint.model
    if not endpoint.key.get_secret_value().isascii():
        raise ModelRefusal("llm.key_not_ascii", model=model)
    try:
        # LiteLLM's own timeout restarts with every byte, and providers send keep-alives.
        async with asyncio.timeout(endpoint.timeout):
            yield
    except (TimeoutError, litellm.Timeout) as error:
        raise ModelTimeout(f"{model} gave no answer in {endpoint.timeout:g} s") from error
    except openai.OpenAIError as error:
        status, detail = getattr(error, "status_code", 500), str(error)[:500]
        raise failure_of(model, status, detail) from error
