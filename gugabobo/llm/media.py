"""Images for a chat model, and speech for a transcription model."""

from collections.abc import Sequence

import litellm
from litellm.litellm_core_utils.token_counter import get_image_type
from pydantic_ai import BinaryContent

from gugabobo.config import Settings
from gugabobo.llm.calling import calling
from gugabobo.llm.endpoints import Endpoint, chat_endpoint
from gugabobo.llm.failures import ModelTimeout
from gugabobo.llm.prices import facts_of
from gugabobo.llm.usage import Meter, Usage
from gugabobo.llm.wire import Wire, content_of

# Where neither the length nor the price is known: 16 kbit/s, at Whisper's price.
CAUTIOUS_BYTES_A_SECOND, CAUTIOUS_USD_A_SECOND = 2000, 1e-4


def takes_images(settings: Settings) -> bool:
    """A model that LiteLLM's table lacks is given the chance."""
    if settings.llm_vision is not None:
        return settings.llm_vision
    facts = facts_of(chat_endpoint(settings).model)
    return not facts or bool(facts.get("supports_vision"))


def image(data: bytes) -> BinaryContent:
    """QQ names every picture `.jpg`, and Anthropic refuses a type that the bytes belie."""
    return BinaryContent(data, media_type=f"image/{get_image_type(data) or 'jpeg'}")


def with_images(text: str, images: Sequence[bytes]) -> str | list[Wire]:
    return content_of([text, *map(image, images)])


async def transcribe(endpoint: Endpoint, meter: Meter, name: str, audio: bytes) -> str:
    cautious = len(audio) / CAUTIOUS_BYTES_A_SECOND * CAUTIOUS_USD_A_SECOND
    await meter.admit()
    try:
        async with calling(endpoint):
            response = await litellm.atranscription(**endpoint.arguments, file=(name, audio))
    except ModelTimeout:
        await meter.record(Usage(endpoint.model, 0, 0, 0, cautious))
        raise
    cost = response._hidden_params.get("response_cost") or cautious
    read, written = (getattr(response.usage, f"{way}_tokens", 0) for way in ("input", "output"))
    await meter.record(Usage(endpoint.model, read, written, 0, cost))
    return response.text or ""
