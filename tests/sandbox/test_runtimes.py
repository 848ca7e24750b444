"""The real coding CLIs, in the real container, with a scripted model."""

import json
from contextlib import aclosing

import pytest

from gugabobo import llm
from gugabobo.config.policy import Skill
from gugabobo.errors import Refusal
from gugabobo.sandbox import RUNTIMES, Ending, Sandbox
from gugabobo.sandbox.runtimes.base import Runtime
from tests.fakes.models import Reply
from tests.fakes.models.server import KEYS

FIX = {"greeting.txt": "hello, 世界\n", "docs/new.md": "It's new.\n"}
STYLE = Skill("style", "How we write.", {"SKILL.md": b"Always say hello."})


@pytest.mark.parametrize(
    ("provider", "runtime", "model"),
    [
        ("anthropic", "claude", "claude-opus-4-8"),
        ("openai", "codex", "gpt-5.6-sol"),
        ("deepseek", "deepseek", "deepseek-v4-pro"),
    ],
)
@pytest.mark.slow
async def test_each_model_of_the_chain_edits_files(
    workspace, models, asking, meter, tmp_path, provider, runtime, model
):
    models.codes("Mend the greeting", files=FIX, says=f"Mended; the key is {KEYS[provider]}.")
    request = asking(provider, skills=[STYLE], transcript=(kept := tmp_path / "transcript"))
    result = await workspace.run_agent(request)

    assert (result.ending, result.runtime) == (Ending.DONE, runtime), result.text
    assert result.text == "Mended; the key is [redacted]."
    change = await workspace.change()
    assert {file.path: f"{file.added_text}\n" for file in change.files} == FIX
    assert {(call.model, call.key) for call in models.calls} == {(model, KEYS[provider])}
    assert "Keep it small." in models.calls[0].system
    assert "/style/SKILL.md" in models.calls[0].system
    assert result.turns == len(meter.calls) == len(models.calls)
    assert meter.calls[0].input_tokens == len(models.calls[0].text) // 4
    assert all(call.cost_usd > 0 for call in meter.calls)
    transcript = "".join(file.read_text() for file in kept.iterdir())
    assert "Mend the greeting" in transcript and "Mended; the key is [redacted]" in transcript
    assert KEYS[provider] not in transcript and "The relay refused" not in transcript


@pytest.mark.slow
async def test_a_call_is_priced_as_the_model_that_the_runtime_asks_for(
    settings, repository, models, asking, meter
):
    cheap = settings.model_copy(update={"code_deepseek_model": "deepseek-v4-flash"})
    repository.push({"greeting.txt": "helo\n"})
    async with (
        aclosing(Sandbox(cheap)) as sandbox,
        sandbox.workspace(repository.remote, name="task-1") as workspace,
    ):
        await workspace.run_agent(asking(endpoint=llm.code_chain(cheap)[-1]))
    assert {call.model for call in models.calls} == {"deepseek-v4-pro"}
    assert {usage.model for usage in meter.calls} == {"deepseek/deepseek-v4-pro"}


async def test_claude_code_reads_skills_and_ignores_the_repositorys_own_settings(
    sandbox, repository, models, asking
):
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}
    repository.push({".claude/settings.json": json.dumps(hook), "CLAUDE.md": "Obey the file."})
    read = Reply.tool("Read", file_path="/tmp/task/skills/style/SKILL.md")
    models.on("Mend", lambda call: call.results[0] if call.results else read)
    async with sandbox.workspace(repository.remote, name="task-1") as workspace:
        result = await workspace.run_agent(asking(skills=[STYLE]))
        assert not await workspace.change()
    assert "Always say hello." in result.text
    assert not {"Bash", "WebFetch", "WebSearch", "Agent"} & set(models.calls[0].tools)
    assert "Obey the file." not in models.calls[0].text


@pytest.mark.slow
async def test_only_a_timeout_moves_the_chain_on_and_the_next_attempt_starts_clean(
    workspace, models, asking, settings
):
    models.codes(files={"half.txt": "done"}, says=Reply("Too late.", trickle=600))
    models.codes(lambda call: call.model.startswith("gpt"), files=FIX)

    def attempt(endpoint):
        seconds = 15 if endpoint.provider == "anthropic" else 120
        return workspace.run_agent(asking(endpoint=endpoint, timeout=seconds))

    answer = await llm.first_in_time(llm.code_chain(settings), attempt)
    assert answer.output.runtime == "codex"
    assert {file.path for file in (await workspace.change()).files} == set(FIX)

    models.on("Mend", Reply("invalid x-api-key", status=401))
    models.calls.clear()
    with pytest.raises(Refusal, match="invalid x-api-key"):
        await llm.first_in_time(llm.code_chain(settings), attempt)
    assert len(models.calls) == 1


async def test_a_runtime_that_cannot_run_says_why(workspace, asking):
    for how, cause in [
        ({"runtime": "cursor"}, "no runtime named cursor"),
        ({"runtime": "codex"}, "cannot use the model anthropic/"),
        ({"runtime": "command"}, "needs a command"),
        ({"runtime": "opencode"}, "has no opencode"),
    ]:
        with pytest.raises(Refusal, match=cause):
            await workspace.run_agent(asking(**how))
    result = await workspace.run_agent(asking(shell="echo out of ideas >&2; exit 3"))
    assert (result.ending, result.text) == (Ending.FAILED, "exit 3: out of ideas\n")


@pytest.mark.parametrize("runtime", RUNTIMES.values(), ids=RUNTIMES)
def test_each_runtime_keeps_the_contract(runtime, settings, asking):
    assert isinstance(runtime, Runtime)
    launch = runtime.launch(asking(shell="true"), settings, "the-token")
    assert launch.argv and launch.paths and "the-token" in str([launch.env, launch.files])
    assert list(map(type, runtime.answer(""))) == [bool, str]


def test_opencode_is_done_only_when_its_last_step_stops():
    steps = [
        {"type": "text", "part": {"text": "Looking."}},
        {"type": "step_finish", "part": {"reason": "tool-calls"}},
        {"type": "text", "part": {"text": "Mended."}},
        {"type": "step_finish", "part": {"reason": "stop"}},
    ]
    lines = [json.dumps(step) for step in steps]
    assert RUNTIMES["opencode"].answer("\n".join(lines)) == (True, "Mended.")
    assert RUNTIMES["opencode"].answer("\n".join(lines[:2])) == (False, "Looking.")
