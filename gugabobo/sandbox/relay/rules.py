"""Which requests may pass. A provider that searches, fetches or runs code is a way out."""

import json
from collections.abc import Iterator
from typing import Any

# The caller runs tools of these types itself. Anthropic's plain tools have no type.
_OWN_TOOLS = (None, "custom", "function", "namespace", "local_shell", "apply_patch")
_REFUSED_FIELDS = (
    *("mcp_servers", "container", "fallbacks", "web_search_options", "plugins", "models"),
    *("previous_response_id", "conversation", "prompt", "background"),
)
# These are billed above the model's listed price, so the budget would count too little.
_DEARER = {"service_tier": ("priority", "fast"), "speed": ("fast",)}


class NotAllowed(Exception):
    pass


def vetted(path: str, text: str, model: str) -> str:
    """The body written anew, so that the provider reads exactly what was checked."""
    try:
        body = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError) as error:
        raise NotAllowed("the body is not a JSON object") from error
    if cause := _objection(body, model):
        raise NotAllowed(cause)
    if path.endswith("/completions") and body.get("stream"):
        body["stream_options"] = {"include_usage": True}
    return json.dumps(body)


def _objection(body: dict[str, Any], model: str) -> str | None:
    if body.get("model") != model:
        return f"only the model {model} is allowed"
    for name in _REFUSED_FIELDS:
        if body.get(name):
            return f"{name} is not allowed"
    for name, values in _DEARER.items():
        if body.get(name) in values:
            return f"this {name} is not allowed"
    for part in _objects(body):
        if not all(map(_is_own_tool, _listed(part.get("tools")))):
            return "provider-side tools are not allowed"
        if _is_fetched(part):
            return "content that the provider would fetch is not allowed"
    return None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _is_own_tool(tool: object) -> bool:
    match tool:
        case {"type": "tool_search", "execution": "client"}:
            return True
        case dict():
            return tool.get("type") in _OWN_TOOLS
    return False


def _is_fetched(part: dict[str, Any]) -> bool:
    addresses = [part.get(name) for name in ("url", "image_url", "file_url", "video_url")]
    outside = any(isinstance(one, str) and not one.startswith("data:") for one in addresses)
    return outside or bool(part.get("file_id")) or part.get("type") == "item_reference"


def _objects(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Every object, but for schemas and tool arguments, where any name is just a name."""
    waiting: list[object] = [body]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            yield value
            opaque = {"input_schema", "parameters", "schema", "output_schema"}
            opaque |= {"input"} if value is not body and value.get("type") == "tool_use" else set()
            waiting += [inner for name, inner in value.items() if name not in opaque]
