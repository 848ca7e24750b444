"""Between Pydantic AI's messages and the chat-completions form that LiteLLM takes and gives."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UserPromptPart,
)

Wire = dict[str, Any]


def to_wire(messages: Sequence[ModelMessage]) -> list[Wire]:
    wire: list[Wire] = []
    for message in messages:
        if isinstance(message, ModelRequest):
            wire.extend(_request(message))
        elif message.text or message.tool_calls:  # providers refuse an empty message
            wire.append(_reply(message))
    return wire


def to_history(messages: Sequence[ModelMessage]) -> list[Wire]:
    """For later turns. Signed thinking counts only within its own turn, and for its own model."""
    wire = to_wire(messages)
    for message in wire:
        message.pop("thinking_blocks", None)
    return wire


def _request(message: ModelRequest) -> Iterator[Wire]:
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            yield {"role": "user", "content": content_of(part.content)}
        elif isinstance(part, ToolReturnPart):
            result = part.model_response_str()
            yield {"role": "tool", "tool_call_id": part.tool_call_id, "content": result}
        elif isinstance(part, SystemPromptPart):
            yield {"role": "system", "content": part.content}


def content_of(content: str | Sequence[object]) -> str | list[Wire]:
    if isinstance(content, str):
        return content
    return [
        {"type": "image_url", "image_url": {"url": item.data_uri}}
        if isinstance(item, BinaryContent)
        else {"type": "text", "text": getattr(item, "content", item)}
        for item in content
    ]


def _reply(message: ModelResponse) -> Wire:
    wire: Wire = {"role": "assistant", "content": message.text or ""}
    # Thinking models refuse a replay of their own turns without it.
    if message.thinking:
        wire["reasoning_content"] = message.thinking
    for part in message.parts:
        if isinstance(part, ThinkingPart) and part.provider_details:
            wire |= part.provider_details
    if message.tool_calls:
        wire["tool_calls"] = [
            {
                "id": call.tool_call_id,
                "type": "function",
                "function": {"name": call.tool_name, "arguments": call.args_as_json_str()},
            }
            for call in message.tool_calls
        ]
    return wire


def tool_to_wire(tool: ToolDefinition) -> Wire:
    function = {
        "name": tool.name,
        "description": tool.description or "",
        "parameters": tool.parameters_json_schema,
    }
    return {"type": "function", "function": function}


def without_thinking(text: str) -> str:
    """Some servers put a model's reasoning at the start of its answer, between tags."""
    if text.lstrip().startswith("<think>"):
        return text.partition("</think>")[2].lstrip()
    return text


def parts_of(message: Any, provider: str) -> list[ModelResponsePart]:
    """The parts of a LiteLLM reply."""
    parts: list[ModelResponsePart] = []
    reasoning = getattr(message, "reasoning_content", None) or ""
    blocks = getattr(message, "thinking_blocks", None)
    if reasoning or blocks:
        signed = {"thinking_blocks": blocks} if blocks else None
        parts.append(ThinkingPart(reasoning, provider_name=provider, provider_details=signed))
    if (text := without_thinking(message.content or "")).strip():
        parts.append(TextPart(text))
    for call in message.tool_calls or ():
        parts.append(ToolCallPart(call.function.name, call.function.arguments, call.id))
    return parts
