"""POST /v1/messages, as Anthropic and DeepSeek's compatible endpoint serve it."""

import hashlib
import json
import uuid

from tests.fakes.models.script import Call, Rejected, Turn, pieces, text_of


def read(body):
    if "max_tokens" not in body:
        raise Rejected("max_tokens: Field required")
    turns = []
    for message in body["messages"]:
        blocks = [] if isinstance(message["content"], str) else message["content"]
        for block in blocks:
            if block["type"] == "thinking" and block.get("signature") != _sign(block["thinking"]):
                raise Rejected("Invalid `signature` in `thinking` block")
        results = [block for block in blocks if block["type"] == "tool_result"]
        turns += [Turn("tool", text_of(block.get("content"))) for block in results]
        if (text := text_of(message["content"])) or not results:
            turns.append(Turn(message["role"], text))
    tools = [tool["name"] for tool in body.get("tools") or ()]
    return Call(body["model"], text_of(body.get("system")), turns, tools, body)


def _sign(thinking):
    return hashlib.sha256(thinking.encode()).hexdigest()


def whole(call, reply):
    thought = {"type": "thinking", "thinking": reply.thinking, "signature": _sign(reply.thinking)}
    content = [thought] if reply.thinking else []
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": name, "input": given}
        for name, given in reply.tools
    ]
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": reply.finish or ("tool_use" if reply.tools else "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]},
    }


def _event(kind, **fields):
    return kind, {"type": kind, **fields}


def events(call, reply):
    answer = whole(call, reply)
    usage = answer["usage"]
    opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield _event("message_start", message=answer | opening)
    for index, block in enumerate(answer["content"]):
        if block["type"] == "text":
            empty = block | {"text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
        elif block["type"] == "thinking":
            empty = block | {"thinking": "", "signature": ""}
            deltas = [{"type": "thinking_delta", "thinking": x} for x in pieces(block["thinking"])]
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        else:
            empty = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield _event("content_block_start", index=index, content_block=empty)
        yield from (_event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield _event("content_block_stop", index=index)
    stop = {"stop_reason": answer["stop_reason"], "stop_sequence": None}
    yield _event("message_delta", delta=stop, usage={"output_tokens": usage["output_tokens"]})
    yield _event("message_stop")
