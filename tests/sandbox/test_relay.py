"""The relay, as a program in the real container meets it."""

import json
import shlex

import pytest

from gugabobo import llm
from gugabobo.errors import Refusal
from gugabobo.sandbox import Ending
from tests.fakes.models import Reply
from tests.fakes.models.server import KEYS

CLIENT = """
import http.client, json, os, sys
answers, token = [], os.environ["ANTHROPIC_API_KEY"]
for call in json.load(sys.stdin):
    link = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
    key = {"x-api-key": call["key"] or token}
    link.request("POST", call["path"], json.dumps(call["body"]), key)
    answer = link.getresponse()
    answers.append([answer.status, answer.read().decode()])
    json.dump({"token": token, "answers": answers}, open("answers.json", "w"))
"""
HELLO = [{"role": "user", "content": "hello"}]


def call(path="/v1/messages", key=None, **body):
    usual = {"model": "claude-opus-4-8", "max_tokens": 10, "messages": HELLO}
    return {"path": path, "key": key, "body": usual | body}


@pytest.fixture
def calling(workspace, asking):
    async def run(*calls, **how):
        program = "rm -f answers.json; " + shlex.join(["python3", "-c", CLIENT])
        result = await workspace.run_agent(asking(shell=program, prompt=json.dumps(calls), **how))
        seen = json.loads((await workspace.change()).files[0].added_text)
        return result, seen["token"], seen["answers"]

    return run


async def test_only_this_attempts_token_path_model_and_own_tools_pass(calling, models):
    _, old_token, answers = await calling(call())
    assert answers[0][0] == 200
    picture = {"type": "image", "source": {"type": "url", "url": f"{models.url}/picture"}}
    refused = [
        (401, call(key=old_token)),
        (404, call("/v1/files")),
        (404, call("/v1/responses")),
        (400, call(model="claude-other")),
        (400, call(tools=[{"type": "web_search_20250305", "name": "web_search"}])),
        (400, call(mcp_servers=[{"type": "url", "name": "ours"}])),
        (400, call(messages=[{"role": "user", "content": [picture]}])),
    ]
    schema = {"properties": {"tools": {"type": "array"}}, "default": {"url": "text"}}
    own = call(tools=[{"name": "fetch", "input_schema": schema}], system="长" * 300_000)
    _, _, answers = await calling(*(request for _, request in refused), own)
    assert [status for status, _ in answers] == [*(status for status, _ in refused), 200]
    assert len(models.requests) == 2 and models.calls[1].system == "长" * 300_000


async def test_the_openai_protocols_are_guarded_and_metered_too(calling, models, meter):
    models.on("hello", Reply("你好", tokens=(1000, 50)))
    ask = {"model": "gpt-5.6-sol", "input": "hello"}
    hidden = [{"type": "namespace", "name": "own", "tools": [{"type": "web_search"}]}]
    _, _, answers = await calling(
        call("/v1/responses", **ask, tools=[{"type": "web_search"}]),
        call("/v1/responses", **ask, tools=hidden),
        call("/v1/responses", **ask),
        call("/v1/responses", **ask, stream=True),
        call("/v1/chat/completions", **ask, stream=True),
        provider="openai",
    )
    assert [status for status, _ in answers] == [400, 400, 200, 200, 200]
    assert [(usage.input_tokens, usage.output_tokens) for usage in meter.calls] == [(1000, 50)] * 3


async def test_an_attempt_is_cut_off_at_its_budget_its_turns_or_the_days_budget(
    calling, models, meter
):
    models.on("hello", Reply("Hello.", tokens=(100_000, 0)))
    result, _, _ = await calling(*[call()] * 5, max_turns=3)
    assert (result.ending, result.turns, len(models.calls)) == (Ending.TURN_LIMIT, 3, 3)
    result, _, _ = await calling(*[call()] * 5, budget_usd=meter.calls[0].cost_usd * 1.5)
    assert (result.ending, result.turns, len(models.calls)) == (Ending.BUDGET, 2, 5)
    meter.refusal = Refusal("spend.budget_spent")
    with pytest.raises(Refusal) as raised:
        await calling(call())
    assert raised.value is meter.refusal and len(models.calls) == 5


async def test_an_answer_streams_and_one_left_unread_is_still_charged(
    workspace, asking, models, meter
):
    models.on("hello", Reply("Late.", trickle=600))
    program = CLIENT.replace("answer.read()", "answer.readline()") + "print(answers[0][1])"
    prompt = json.dumps([call(stream=True)])
    request = asking(shell=shlex.join(["python3", "-c", program]), prompt=prompt)
    assert (await workspace.run_agent(request)).text == ": keep-alive"
    assert meter.calls[0].cost_usd > 0


async def test_a_providers_failure_is_not_taken_for_a_timeout(calling, models, meter):
    models.on("hello", Reply(f"Bad request from {KEYS['anthropic']}", status=400))
    _, _, [(status, text)] = await calling(call())
    assert status == 400 and "Bad request from [redacted]" in text
    for status, error in [(401, Refusal), (529, llm.ModelError), (504, llm.ModelTimeout)]:
        models.on("hello", Reply(status=status))
        with pytest.raises(error, match=str(status)) as raised:
            await calling(*[call()] * 10)
        assert isinstance(raised.value, llm.ModelTimeout) == (status == 504)
        assert ("does not accept the key" in str(raised.value)) == (status == 401)
    assert not meter.calls
