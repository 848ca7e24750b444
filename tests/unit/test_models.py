import json

import pytest
from pydantic import BaseModel

from gugabobo import llm
from gugabobo.config.environment import parse
from gugabobo.errors import Refusal
from gugabobo.llm.endpoints import endpoint
from tests.fakes.models import FakeModels, Reply

CLAUDE = "anthropic/claude-opus-4-8"
MODELS = ["moonshot/kimi-k2.6", "deepseek/deepseek-v4-flash", "openai/gpt-5.6", CLAUDE]


class Count(BaseModel):
    lines: int


class Meter(list):
    async def admit(self):
        pass

    async def record(self, usage):
        self.append(usage)


async def read(path: str) -> str:
    """Read a file."""
    return f"the text of {path}"


@pytest.fixture
async def models():
    await llm.load()
    async with FakeModels() as fake:
        yield fake
    assert not fake.violations


def at(models, model, timeout=60):
    return endpoint(parse(models.env()), model, timeout)


def ask(*chain, output=str, meter=None):
    meter = Meter() if meter is None else meter
    return llm.ask(chain, output, instructions="Count.", prompt="a.py", meter=meter, tools=[read])


@pytest.mark.parametrize(
    ("said", "calls"),
    [
        ('Here it is, {as asked}:\n{"lines": 3}\nHope that helps.', 1),
        ('结果如下：\n```JSON\n{\n  "lines": 3\n}\n```', 1),
        ('The file says {"lines": 0}, but I count {"lines": 3}', 2),
    ],
)
async def test_an_answer_wrapped_in_prose_is_not_paid_for_twice(models, said, calls):
    script = iter([said, {"lines": 3}])
    models.on("", lambda _call: next(script))
    answer = await ask(at(models, CLAUDE), output=Count)
    assert (answer.output, len(models.calls)) == (Count(lines=3), calls)


async def test_an_answer_that_is_never_json_is_named_as_that(models):
    models.on("", "Looks good to me!")
    with pytest.raises(Refusal, match="twice failed to answer in the JSON form"):
        await ask(at(models, CLAUDE), output=Count)
    assert len(models.calls) == 2


@pytest.mark.parametrize("model", MODELS)
async def test_a_typed_answer_survives_a_tool_call_and_bad_tries(models, model):
    script = iter([Reply.tool("read", wrong=1), Reply.tool("read", path="a.py"), "3", {"lines": 3}])
    models.on("", lambda _call: next(script))
    answer = await ask(at(models, model), output=Count, meter=(meter := Meter()))
    assert answer.output == Count(lines=3)
    assert "the text of a.py" in models.calls[-1].text
    assert [usage.cost_usd > 0 for usage in meter] == [True] * 4


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("model", MODELS)
async def test_thinking_goes_back_with_a_tool_call_after_any_history(models, model, streamed):
    from pydantic_ai import Agent

    from gugabobo.llm.bridge import LiteLLMModel
    from gugabobo.llm.wire import to_history

    thinks = Reply(tools=[("read", {"path": "a.py"})], thinking="I should look", tokens=(70, 7))
    models.on("", lambda call: Reply("three lines", tokens=(90, 9)) if call.results else thinks)
    history, shown, meter = [], [], Meter()
    for name in ("openai/gpt-5.6", model):
        on_text = shown.append if streamed and history else None
        bridge = LiteLLMModel(at(models, name), meter, history=history, on_text=on_text)
        result = await Agent(bridge, tools=[read], instructions="Count.").run("a.py")
        plain = to_history(result.new_messages())
        history = [{k: v for k, v in part.items() if k != "reasoning_content"} for part in plain]
    assert result.output == "three lines"
    assert [(usage.input_tokens, usage.output_tokens) for usage in meter] == [(70, 7), (90, 9)] * 2
    assert not streamed or (len(shown) > 1 and shown[-1] == "three lines")
    body = json.dumps(models.calls[-1].body)
    assert "I should look" in body
    assert ('"signature"' in body, body.count("ephemeral")) == (
        (True, 3) if model == CLAUDE else (False, 0)
    )


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "fault",
    [
        {"status": 200, "body": b"<html>Sign in</html>", "headers": {"Content-Type": "text/html"}},
        {"status": 200, "json": {"choices": []}},
        {"drop": "before"},
    ],
    ids=["page", "no-choices", "dropped"],
)
async def test_nonsense_from_a_provider_is_a_model_error(models, model, streamed, fault):
    from pydantic_ai import Agent, AgentRunError

    from gugabobo.llm.bridge import LiteLLMModel

    models.fail("POST", times=9, **fault)
    bridge = LiteLLMModel(at(models, model), Meter(), on_text=print if streamed else None)
    with pytest.raises((llm.ModelError, llm.ModelRefusal, AgentRunError)):
        await Agent(bridge, instructions="Count.").run("a.py")


async def test_an_empty_answer_is_asked_again(models):
    script = iter([Reply(thinking="hm"), "there"])
    models.on("", lambda _call: next(script))
    assert (await ask(at(models, MODELS[0]))).output == "there"


async def test_only_a_timeout_moves_the_chain_on_and_a_trickle_cannot_put_it_off(models):
    models.on(lambda call: call.model.startswith("claude"), Reply("late", trickle=200))
    answer = await ask(at(models, CLAUDE, 0.5), at(models, MODELS[2]), meter=(meter := Meter()))
    assert answer.endpoint.provider == "openai"
    assert [(usage.model, usage.cost_usd > 0) for usage in meter] == [
        (CLAUDE, True),
        (MODELS[2], True),
    ]
    for status, error in ((429, llm.ModelError), (500, llm.ModelError), (401, llm.ModelRefusal)):
        models.calls.clear()
        models.on("", Reply(status=status))
        with pytest.raises(error):
            await ask(at(models, MODELS[2]), at(models, MODELS[1]))
        assert len(models.calls) == 1


async def test_reasoning_in_tags_is_no_part_of_the_answer(models):
    models.on("", Reply("<think>Hm.</think>\n\nThree."))
    assert (await ask(at(models, MODELS[0]))).output == "Three."


def test_a_server_of_ones_own_gets_the_chat_and_no_providers_key():
    names = {"LLM_PROVIDER": "openai/qwen", "LLM_BASE_URL": "http://127.0.0.1:8080/v1"}
    names["OPENAI_API_KEY"] = "for-reviews-only"
    settings = parse({f"GUGABOBO_{name}": value for name, value in names.items()})
    arguments = llm.chat_endpoint(settings).arguments
    assert (arguments["api_base"], arguments["api_key"]) == (names["LLM_BASE_URL"], "none")


@pytest.mark.parametrize("model", MODELS[:3])
async def test_a_stream_that_reports_no_usage_is_charged_for_an_estimate(models, model):
    from pydantic_ai import Agent

    from gugabobo.llm.bridge import LiteLLMModel

    models.on("", Reply("word " * 400, tokens=(0, 0)))
    bridge = LiteLLMModel(at(models, model), meter := Meter(), on_text=len)
    await Agent(bridge, instructions="Count.").run("word " * 800)
    (usage,) = meter
    assert 800 <= usage.input_tokens < 1200 and 400 <= usage.output_tokens < 600


@pytest.mark.parametrize(
    ("model", "finish", "streamed"),
    [
        (MODELS[0], "length", True),
        (MODELS[1], "insufficient_system_resource", False),
        (MODELS[2], "content_filter", False),
        (CLAUDE, "max_tokens", True),
    ],
)
async def test_an_answer_that_was_cut_short_does_not_pass_for_whole(
    models, model, finish, streamed
):
    from pydantic_ai import Agent

    from gugabobo.llm.bridge import LiteLLMModel

    models.on("", Reply("Delete the folder", finish=finish))
    bridge = LiteLLMModel(at(models, model), Meter(), on_text=len if streamed else None)
    result = await Agent(bridge, instructions="Advise.").run("How?")
    assert result.output == "Delete the folder […]"


async def test_a_gpt_that_cannot_stop_reasoning_is_not_told_to(models):
    models.on("", "three")
    assert (await ask(at(models, "openai/gpt-5-mini"))).output == "three"
    assert "reasoning_effort" not in models.calls[-1].body


async def test_a_transcription_that_times_out_is_charged_for(models):
    from gugabobo.llm.media import transcribe

    models.fail("POST", status=504)
    with pytest.raises(llm.ModelTimeout):
        await transcribe(at(models, "openai/whisper-1"), meter := Meter(), "a.mp3", b"sound")
    assert [usage.cost_usd > 0 for usage in meter] == [True]
