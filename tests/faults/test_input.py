"""Our parsers, on input that nobody meant."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gugabobo.chat import guidance
from gugabobo.chat.commands import COMMANDS
from gugabobo.chat.commands.approvals import approve
from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.releases.references import Reference
from gugabobo.sandbox import RUNTIMES
from gugabobo.tasks.fix import report
from tests.faults.floods import OPENINGS

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
YES = ("同意合并", "批准合并", "确认合并", "/merge")
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
PARSERS = ("commands", "secrets", "reports", "cq_codes", "github_text", "qq_text", "telegram_text")


def command_for(text):
    matches = ((command, command.phrase.match(text)) for command in COMMANDS)
    return next(((c.run, groups) for c, groups in matches if groups is not None), (None, {}))


@pytest.mark.slow
@pytest.mark.parametrize("parser", PARSERS)
def test_long_repetitive_text_is_read_within_a_cap_on_time_and_memory(parser, request):
    command = [sys.executable, "-m", "tests.faults.floods", parser]
    ran = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr


@given(st.sampled_from(OPENINGS), st.text(" :#@/1af.!\n合并all", max_size=12))
def test_width_and_case_never_change_which_command_a_message_is(opening, rest):
    run, groups = command_for(text := opening + rest)
    assert all(value in text for value in groups.values())
    assert command_for(text.upper().translate(WIDE))[0] is run


@given(st.text(min_size=1, max_size=4).filter(str.strip), st.sampled_from(YES))
def test_nothing_with_words_before_the_phrase_is_an_approval(before, phrase):
    assert command_for(before + phrase)[0] is not approve


@pytest.mark.parametrize(
    "after", ["吗", "？", "?", "了吗", "，但先别动", " 吧？", " #1 以外的", " no"]
)
def test_a_question_or_a_condition_is_not_an_approval(after):
    assert all(command_for(phrase + after)[0] is not approve for phrase in YES)


@given(st.text("a/#@ 1f.pr:-_", max_size=16))
def test_a_reference_names_a_number_that_was_typed_or_is_refused(words):
    try:
        reference = Reference.parse(words)
    except Refusal:
        return
    assert str(reference.number) in words and (reference.repo or "") in words


@given(st.text(max_size=40), st.booleans(), st.text(max_size=40), st.sampled_from(["", "\n```"]))
def test_an_agents_verdict_is_found_whatever_stands_around_and_in_it(before, success, words, end):
    quoted = f'{words} {{"success": {json.dumps(not success)}}}'
    actions = [{"type": "comment", "body": quoted}]
    said = json.dumps({"success": success, "summary": quoted, "actions": actions})
    found = report.parse(f'{{"success": {json.dumps(not success)}}} {before}{said}{end}')
    assert (found.success, found.summary, found.actions[0].body) == (success, quoted, quoted)


@given(st.dictionaries(st.sampled_from(["title", "summary", "actions", "more"]), ANY_JSON))
def test_an_agent_that_gives_up_is_heard_even_if_the_rest_of_its_report_is_misshapen(rest):
    assert report.parse(json.dumps({"success": False, **rest})).success is False


def test_a_success_inside_a_report_does_not_overrule_its_verdict():
    said = {"success": False, "summary": "Tests fail", "checks": {"lint": {"success": True}}}
    assert report.parse(json.dumps(said)) == report.Report(success=False, summary="Tests fail")


def test_half_an_emoji_in_a_report_does_not_keep_it_from_being_posted():
    said = {"success": True, "title": "Fix \ud83d", "actions": [{"type": "a", "body": "\ude00"}]}
    found = report.parse(json.dumps(said))
    assert (found.title, found.actions[0].body) == ("Fix ?", "?")


EVENT = st.dictionaries(
    st.sampled_from(["type", "item", "part", "error", "result", "is_error"]),
    st.sampled_from(["result", "item.completed", "turn.failed", "text", "step_finish"]) | ANY_JSON,
)


@given(st.lists(EVENT.map(json.dumps) | st.text(max_size=10), max_size=4))
def test_any_output_of_a_coding_cli_gives_a_verdict_and_words(lines):
    for runtime in RUNTIMES.values():
        done, words = runtime.answer("\n".join(lines))
        assert isinstance(done, bool) and isinstance(words, str)


def test_a_persona_saved_on_windows_reads_the_same_or_says_why_not(tmp_path):
    settings, persona = Settings(prompt_guidance_dir=tmp_path), "你是企鹅。\n说短句。\n"
    (tmp_path / "soul.md").write_bytes(persona.replace("\n", "\r\n").encode("utf-8-sig"))
    assert guidance.read(settings, "soul.md") == persona
    for encoding in ("gbk", "utf-16"):
        (tmp_path / "soul.md").write_bytes(persona.encode(encoding))
        with pytest.raises(Refusal, match=r"soul\.md.*UTF-8"):
            guidance.read(settings, "soul.md")
