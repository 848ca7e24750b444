"""A Pydantic AI model that calls LiteLLM in this process: one attempt, under a true deadline."""

import json
import logging
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import litellm
from pydantic_ai import ModelMessage, ModelResponse, ModelSettings, RequestUsage, TextPart
from pydantic_ai.models import Model, ModelRequestParameters

from gugabobo.llm.calling import calling
from gugabobo.llm.endpoints import Endpoint
from gugabobo.llm.failures import ModelError, ModelTimeout
from gugabobo.llm.prices import facts_of, priced
from gugabobo.llm.usage import Meter, Usage, estimate_tokens
from gugabobo.llm.wire import Wire, parts_of, to_wire, tool_to_wire, without_thinking

litellm.suppress_debug_info = True
litellm.telemetry = False
# Its own handler would print each line a second time, without our masking.
logging.getLogger("LiteLLM").handlers.clear()
# No callback is set, and it would hand each chunk to a thread all the same.
litellm.disable_streaming_logging = True
# For a stream with reasoning it would load tokenizers of 100 MiB, on the event loop.
litellm.disable_token_counter = True
# Pydantic remarks on LiteLLM's own types as it builds them, in the middle of an answer.
warnings.filterwarnings("ignore", message=".* using the `ReadOnly` qualifier")
_OBJECT = re.compile(r'\{\s*"')
CUT_SHORT = " […]"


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
        # Told this and each call's cost, Pydantic AI does not search a price table of its own.
        super().__init__(profile={"context_window": None})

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
        settled = [{"role": "system", "content": instructions}, *self._history]
        tools = [tool_to_wire(tool) for tool in parameters.declared_tool_defs.values()]
        arguments = self._arguments(settled, to_wire(messages), tools)
        await self._meter.admit()
        try:
            async with calling(self._endpoint):
                if self._on_text:
                    response = await _streamed(arguments, self._on_text)
                else:
                    response = await litellm.acompletion(**arguments)
        except ModelTimeout:
            # The provider reports nothing, but has read the request and may well bill for it.
            await self._meter.record(priced(self._endpoint.model, _tokens_in(arguments), 0))
            raise
        if not response or not response.choices:
            raise ModelError(f"{self._endpoint.model} sent an empty answer")
        usage = self._usage(response, arguments)
        await self._meter.record(usage)
        parts = parts_of(response.choices[0].message, self.system)
        for part in parts:
            if parameters.output_mode == "prompted" and isinstance(part, TextPart):
                part.content = _without_prose(part.content)
            elif isinstance(part, TextPart) and _was_cut_short(response.choices[0]):
                part.content += CUT_SHORT
        return ModelResponse(
            parts,
            usage=RequestUsage(
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                cost=Decimal(usage.cost_usd),
            ),
            model_name=self.model_name,
            provider_name=self.system,
        )

    def _arguments(self, settled: list[Wire], fresh: list[Wire], tools: list[Wire]) -> Wire:
        """No temperature and no tool choice: thinking models accept only their own."""
        endpoint = self._endpoint
        messages = [_for_provider(message, endpoint.provider) for message in (*settled, *fresh)]
        if endpoint.provider == "anthropic":
            # The instructions, the history, and this request if a tool call may build on it.
            for end in {0, len(settled) - 1, len(messages) - 1 if tools else 0}:
                messages[end]["cache_control"] = {"type": "ephemeral"}
        arguments: Wire = {**endpoint.arguments, "messages": messages, "tools": tools or None}
        if tools and _takes_tools_without_reasoning(endpoint.model):
            arguments["reasoning_effort"] = "none"
        return arguments

    def _usage(self, response: Any, arguments: Wire) -> Usage:
        """What a provider does not report is estimated, so that the budget still holds."""
        counted, said = response.usage, response.choices[0].message
        cached = getattr(counted.prompt_tokens_details, "cached_tokens", None) or 0
        written = getattr(counted, "cache_creation_input_tokens", None) or 0
        tokens = (
            counted.prompt_tokens or _tokens_in(arguments),
            counted.completion_tokens or estimate_tokens(said.model_dump_json(exclude_none=True)),
        )
        return priced(self._endpoint.model, *tokens, cached, written)


def _takes_tools_without_reasoning(model: str) -> bool:
    """On /chat/completions GPT-5 needs it off, but some, like `gpt-5-mini`, cannot turn it off."""
    can_stop = facts_of(model).get("supports_none_reasoning_effort") is not False
    return model.startswith("openai/gpt-5") and can_stop


def _was_cut_short(choice: Any) -> bool:
    """LiteLLM reports DeepSeek's own reason as `stop`, and keeps the word only outside a stream."""
    own = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    cut = choice.finish_reason in ("length", "content_filter")
    return cut or own == "insufficient_system_resource"


def _without_prose(text: str) -> str:
    """The JSON object in an answer. Of two, either could be a quotation, so neither is taken."""
    if opening := _OBJECT.search(text):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, opening.start())
            if not _OBJECT.search(text, end):
                return text[opening.start() : end]
    return text


def _tokens_in(arguments: Wire) -> int:
    """An estimate, without the pictures."""
    text = json.dumps([arguments["messages"], arguments["tools"]], ensure_ascii=False)
    return estimate_tokens(re.sub(r";base64,[\w+/=]+", "", text))


def _for_provider(message: Wire, provider: str) -> Wire:
    """A copy. The history may be another model's, from before the owner changed provider."""
    message = dict(message)
    if provider in ("deepseek", "moonshot"):
        if message["role"] == "assistant":
            message.setdefault("reasoning_content", " ")
    elif provider == "anthropic":
        message.pop("reasoning_content", None)
    return message


async def _streamed(arguments: Wire, on_text: Callable[[str], None]) -> Any:
    chunks, text = [], ""
    options = {"stream": True, "stream_options": {"include_usage": True}}
    async for chunk in await litellm.acompletion(**arguments, **options):
        chunks.append(chunk)
        if chunk.choices and (more := chunk.choices[0].delta.content):
            text += more
            on_text(without_thinking(text))
    return litellm.stream_chunk_builder(chunks, messages=arguments["messages"])
