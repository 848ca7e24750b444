"""POST /chat/completions, with the rules of the providers that speak it."""

import json
import uuid

from tests.fakes.models.script import Call, Rejected, Turn, pieces, text_of

THINKING_MODELS = ("kimi-", "deepseek-")


def read(body):
    messages = body["messages"]
    _check_tool_order(messages)
    _check_model_rules(body)
    system = [text_of(m["content"]) for m in messages if m["role"] in ("system", "developer")]
    turns = [
        Turn(m["role"], text_of(m.get("content")))
        for m in messages
        if m["role"] not in ("system", "developer")
    ]
    tools = [tool["function"]["name"] for tool in body.get("tools") or ()]
    return Call(body["model"], "\n".join(system), turns, tools, body)


def _check_tool_order(messages):
    unanswered = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                raise Rejected("a 'tool' message must answer a preceding message's 'tool_calls'")
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            raise Rejected("'tool_calls' must be followed by a 'tool' message for each")
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or ()}
            if not unanswered and not message.get("content"):
                raise Rejected(f"the message with role '{message['role']}' must not be empty")


def _check_model_rules(body):
    model = body["model"]
    if model.startswith("gpt-5.6") and body.get("tools") and body.get("reasoning_effort") != "none":
        raise Rejected("function tools with reasoning_effort are not supported here")
    if not model.startswith(THINKING_MODELS):
        return
    if body.get("tool_choice") not in (None, "auto", "none"):
        raise Rejected("tool_choice is incompatible with thinking")
    if model.startswith("kimi-") and body.get("temperature", 1) != 1:
        raise Rejected("invalid temperature: only 1 is allowed for this model")
    if any(m.get("tool_calls") and not m.get("reasoning_content") for m in body["messages"]):
        raise Rejected("the reasoning_content in thinking mode must be passed back")


def _message(call, reply):
    message = {"role": "assistant", "content": reply.text or None}
    if reply.thinking or call.model.startswith(THINKING_MODELS):
        message["reasoning_content"] = reply.thinking or "Thinking it over."
    if reply.tools:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex[:12]}",
                "index": index,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.tools)
        ]
    return message


def whole(call, reply):
    read_tokens, written = reply.tokens
    finish = reply.finish or ("tool_calls" if reply.tools else "stop")
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": 1_790_000_000,
        "model": call.model,
        "choices": [{"index": 0, "message": _message(call, reply), "finish_reason": finish}],
        "usage": {
            "prompt_tokens": read_tokens,
            "completion_tokens": written,
            "total_tokens": read_tokens + written,
        },
    }


def events(call, reply):
    answer = whole(call, reply)
    choice, usage = answer["choices"][0], answer.pop("usage")
    answer["object"] = "chat.completion.chunk"
    opening = choice["message"] | {"content": ""}
    for delta in (opening, *({"content": piece} for piece in pieces(reply.text))):
        yield None, answer | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    last = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    yield None, answer | {"choices": [last]}
    if (call.body.get("stream_options") or {}).get("include_usage"):
        yield None, answer | {"choices": [], "usage": usage}
    yield None, "[DONE]"
