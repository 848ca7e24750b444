"""A Pydantic AI model that calls LiteLLM in this process: one attempt, under a true deadline."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

import litellm
import openai
from pydantic_ai import ModelMessage, ModelResponse, ModelSettings, RequestUsage
from pydantic_ai.models import Model, ModelRequestParameters

from gugabobo.llm.endpoints import Endpoint
from gugabobo.llm.prices import priced
from gugabobo.llm.usage import Meter, ModelError, ModelRefusal, ModelTimeout, Usage
from gugabobo.llm.wire import Wire, parts_of, to_wire, tool_to_wire

litellm.suppress_debug_info = True
litellm.telemetry = False


class LiteLLMModel(Model):
    """Made for one run.

    `history` is earlier turns in wire form. It goes straight into each request, which spares
    Pydantic AI work on every settled message. `on_text` asks for streaming, and hears the answer
    so far.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        meter: Meter,
        *,
        history: Sequence[Wire] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> None:
        self._endpoint = endpoint
        self._meter = meter
        self._history = history
        self._on_text = on_text
        super().__init__()

    @property
    def model_name(self) -> str:
        return self._endpoint.name

    @property
    def system(self) -> str:
        return self._endpoint.provider

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        _, parameters = self.prepare_request(model_settings, model_request_parameters)
        instructions = "\n\n".join(part.content for part in parameters.instruction_parts or ())
        wire = [{"role": "system", "content": instructions}, *self._history, *to_wire(messages)]
        tools = [tool_to_wire(tool) for tool in parameters.declared_tool_defs.values()]
        await self._meter.admit()
        response = await self._complete(self._arguments(wire, tools))
        usage = self._usage(response.usage)
        await self._meter.record(usage)
        return ModelResponse(
            parts_of(response.choices[0].message),
            usage=RequestUsage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens),
            model_name=self.model_name,
        )

    def _arguments(self, messages: list[Wire], tools: list[Wire]) -> Wire:
        """No temperature and no tool choice: thinking models accept only their own."""
        endpoint = self._endpoint
        arguments: Wire = {
            "model": endpoint.model,
            "messages": messages,
            "tools": tools or None,
            "api_key": endpoint.key.get_secret_value() or None,
            "api_base": endpoint.base_url or None,
            "timeout": endpoint.timeout,
            "max_retries": 0,
        }
        if tools and endpoint.model.startswith("openai/gpt-5"):
            # These take tools on /chat/completions only with reasoning off.
            arguments["reasoning_effort"] = "none"
        return arguments

    async def _complete(self, arguments: Wire) -> Any:
        model = self._endpoint.model
        try:
            # LiteLLM's own timeout restarts with every byte, and providers send keep-alives.
            async with asyncio.timeout(self._endpoint.timeout):
                if self._on_text:
                    return await _streamed(arguments, self._on_text)
                return await litellm.acompletion(**arguments)
        except (TimeoutError, litellm.Timeout) as error:
            raise ModelTimeout(f"{model} gave no answer in {self._endpoint.timeout:g} s") from error
        except openai.OpenAIError as error:
            status = getattr(error, "status_code", 500)
            if status == 429 or status >= 500:
                raise ModelError(f"{model}: {error}") from error
            raise ModelRefusal("llm.rejected", model=model, detail=str(error)[:500]) from error

    def _usage(self, counted: Any) -> Usage:
        cached = getattr(counted.prompt_tokens_details, "cached_tokens", None) or 0
        written = getattr(counted, "cache_creation_input_tokens", None) or 0
        tokens = counted.prompt_tokens, counted.completion_tokens
        return priced(self._endpoint.model, *tokens, cached, written)


async def _streamed(arguments: Wire, on_text: Callable[[str], None]) -> Any:
    chunks, text = [], ""
    options = {"stream": True, "stream_options": {"include_usage": True}}
    async for chunk in await litellm.acompletion(**arguments, **options):
        chunks.append(chunk)
        if chunk.choices and (more := chunk.choices[0].delta.content):
            text += more
            on_text(text)
    if not chunks:
        raise ModelError(f"{arguments['model']} sent an empty stream")
    return litellm.stream_chunk_builder(chunks, messages=arguments["messages"])
