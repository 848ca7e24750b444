"""One file's bytes to a validated model, or to mistakes that name the key."""

from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gugabobo.config.policy import keyboard
from gugabobo.config.policy.base import Mistake, unknown
from gugabobo.config.policy.sources import kinds

MAX_NODES = 100_000
MAX_DEPTH = 20
MAX_CHARS = 1_000_000
_WORDING = {
    "missing": "policy.missing",
    "too_short": "policy.empty",
    "string_too_short": "policy.empty",
    "tuple_type": "policy.expected_list",
    "dict_type": "policy.expected_mapping",
    "model_type": "policy.expected_mapping",
    "model_attributes_type": "policy.expected_mapping",
    "string_type": "policy.expected_text",
}


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise Mistake("policy.not_utf8") from None


def parse(text: str) -> Any:
    try:
        if root := yaml.compose(text, yaml.SafeLoader):
            _inspect(root)
        return yaml.safe_load(text)
    except Mistake:
        raise
    except yaml.MarkedYAMLError as error:
        raise keyboard.blame(text, error) from None
    except (yaml.YAMLError, ValueError) as error:
        raise Mistake("policy.bad_value", cause=error) from None
    except RecursionError:
        raise Mistake("policy.too_nested", depth=MAX_DEPTH, nodes=MAX_NODES) from None


def _inspect(root: yaml.Node) -> None:
    """YAML keeps the last of two equal keys in silence, and aliases can multiply a small file."""
    pending, seen, chars = [(root, 0)], 0, 0
    while pending:
        node, depth = pending.pop()
        if (seen := seen + 1) > MAX_NODES or depth > MAX_DEPTH:
            raise Mistake("policy.too_nested", depth=MAX_DEPTH, nodes=MAX_NODES)
        if isinstance(node, yaml.ScalarNode):
            if (chars := chars + len(node.value)) > MAX_CHARS:
                raise Mistake("policy.too_much_text", chars=MAX_CHARS)
        elif isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            keys = set()
            for key, value in node.value:
                name = key.value.lower() if isinstance(key, yaml.ScalarNode) else id(key)
                if name in keys:
                    raise Mistake("policy.repeated", name=key.value, line=key.start_mark.line + 1)
                keys.add(name)
                # Read as unset, a list whose entries are all commented out would allow more.
                if name in ("allowed_operations", "grant") and value.tag.endswith(":null"):
                    raise Mistake("policy.blank_grant", name=name, line=key.start_mark.line + 1)
                pending += [(key, depth + 1), (value, depth + 1)]


def explain(error: ValidationError) -> Iterator[tuple[str, Mistake]]:
    """Each mistake with its key, like `sources[0].grant`."""
    items = error.errors()
    for item in items:
        # A list whose only entry is wrong is also reported as too short.
        if item["type"] == "too_short" and item["input"]:
            continue
        steps = [step for step in item["loc"] if step not in kinds() and step != "[key]"]
        key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
        yield key.lstrip("."), _mistake(item)


def _mistake(item: ErrorDetails) -> Mistake:
    context = item.get("ctx", {})
    if isinstance(cause := context.get("error"), Mistake):
        return cause
    match item["type"]:
        case "literal_error":
            return unknown(
                "policy.unknown_value", item["input"], context["expected"].split("'")[1::2]
            )
        case "union_tag_invalid":
            return unknown("policy.unknown_value", context["tag"], kinds())
        case "union_tag_not_found":
            return Mistake("policy.needs_key", name="type")
    return Mistake(_WORDING.get(item["type"], "policy.bad_value"), cause=item["msg"])
