"""POST /v1/responses, with nothing stored between requests."""

import json
import uuid

from tests.fakes.models.script import Call, Rejected, Turn, pieces, text_of

CALLS = ("function_call", "custom_tool_call")


def read(body):
    items = body["input"]
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    system, turns, unanswered = [body.get("instructions") or ""], [], set()
    tools = list(body.get("tools") or ())
    for item in items:
        kind = item.get("type", "message")
        tools += item.get("tools", ())
        if kind in CALLS:
            unanswered.add(item["call_id"])
        elif kind.removesuffix("_output") in CALLS:
            if item["call_id"] not in unanswered:
                raise Rejected(f"No tool call found for output with call_id {item['call_id']}")
            unanswered.remove(item["call_id"])
            turns.append(Turn("tool", text_of(item["output"])))
        elif kind == "message" and item["role"] in ("system", "developer"):
            system.append(text_of(item["content"]))
        elif kind == "message":
            turns.append(Turn(item["role"], text_of(item["content"])))
    if unanswered:
        raise Rejected(f"No tool output found for function call {unanswered.pop()}")
    flat = [inner for tool in tools for inner in tool.get("tools", [tool])]
    names = [tool.get("name", tool["type"]) for tool in flat]
    return Call(body["model"], "\n".join(system), turns, names, body)


def _call(name, given):
    """Text is the input of a free-form tool; anything else is a function's arguments."""
    item = {"id": f"fc_{uuid.uuid4().hex}", "call_id": f"call_{uuid.uuid4().hex}", "name": name}
    if isinstance(given, str):
        return item | {"type": "custom_tool_call", "input": given}
    return item | {"type": "function_call", "arguments": json.dumps(given)}


def whole(call, reply):
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    message = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant"}
    output = [message | {"content": content}] if reply.text else []
    output += [_call(*tool) for tool in reply.tools]
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 1_790_000_000,
        "status": "completed",
        "model": call.model,
        "output": [item | {"status": "completed"} for item in output],
        "usage": {
            "input_tokens": reply.tokens[0],
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": reply.tokens[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(reply.tokens),
        },
    }


def _event(kind, **fields):
    return f"response.{kind}", {"type": f"response.{kind}", **fields}


def events(call, reply):
    answer = whole(call, reply)
    opening = {"status": "in_progress", "output": [], "usage": None}
    yield _event("created", response=answer | opening)
    for index, item in enumerate(answer["output"]):
        is_text = item["type"] == "message"
        begun = item | {"status": "in_progress"} | ({"content": []} if is_text else {})
        yield _event("output_item.added", output_index=index, item=begun)
        for piece in pieces(reply.text) if is_text else ():
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield _event("output_text.delta", delta=piece, **place)
        yield _event("output_item.done", output_index=index, item=item)
    yield _event("completed", response=answer)
