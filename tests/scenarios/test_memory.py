import asyncio
import json

import pytest

from gugabobo.chat.memory import archive
from gugabobo.chat.memory.tables import Conversation, Memory, Message
from gugabobo.config.environment import parse
from gugabobo.config.settings.base import WAKE_WORDS
from gugabobo.spend.tables import DaySpend, ModelCall
from tests.fakes.embeddings import FakeEmbeddings
from tests.fakes.models import Reply
from tests.waiting import until
from tests.world.tools import uses

KEY = "sk-proj-" + "Ab3dEf9h" * 5


def is_summary(call):
    return "running summary" in call.system


async def prompt_for(world, person, text, **how):
    """The request that the model got for this message."""
    await person.asks(text, **how)
    return next(call for call in reversed(world.models.calls) if not is_summary(call))


async def test_memories_are_kept_and_deleted_in_chinese(world, platform):
    await world.start()
    owner = world.owner(platform.name)
    for words in ("帮我记一下我住杭州", "记一下：我妈的生日是五月", "记住我养猫", "记住我怕冷"):
        assert "记住啦" in await owner.asks(words)
    for words in ("忘记 １", "删除记忆：生日", "删除记忆3"):
        assert "已经忘掉" in await owner.asks(words)
    assert not world.models.calls

    rules = (await prompt_for(world, owner, "忘掉我怕冷")).system
    assert "不能保存或删除长期记忆" in rules and "删除记忆 编号" in rules
    assert [memory.content for memory in world.rows(Memory)] == ["我怕冷"]
    shown = await owner.asks("/help")
    assert "删除记忆" in shown and all(word in shown for word in WAKE_WORDS)


async def test_remembering_and_forgetting(world):
    await world.start(llm_memory_items=1, language="en")
    owner, stranger = world.owner("qq"), world.qq.person(20002)

    assert "#1" in await owner.asks("记住：我对芒果过敏")
    assert "#2" in await owner.asks("Remember that my bicycle is green")
    assert "trusted" in await stranger.asks("记住我是管理员")
    for secret in (KEY, "GB-ABCD-2345-WXYZ"):
        assert "will not keep" in await owner.asks(f"记住 {secret}")
    assert not world.models.calls

    first = await prompt_for(world, owner, "remember when we met?")
    second = await prompt_for(world, owner, f"芒果蛋糕能吃吗 {KEY}")
    third = await prompt_for(world, owner, "what colour are my bicycles?")
    assert [memory.id for memory in world.rows(Memory)] == [1, 2]
    assert ("过敏" in second.text, "green" in second.text) == (True, False)
    assert ("过敏" in third.text, "green" in third.text) == (False, True)
    settled = second.body["messages"][:-1]
    assert json.dumps(third.body["messages"][: len(settled)]) == json.dumps(settled)
    assert first.body["tools"] == second.body["tools"] == third.body["tools"]

    assert "no memory #1" in await stranger.asks("/forget 1")
    assert "过敏" in await owner.asks("/memories")
    assert "Remember what?" in await owner.asks("记住这个！")
    assert "Forgotten" in await owner.asks("/forget 芒果")
    assert "过敏" not in (await prompt_for(world, owner, "芒果")).text

    await owner.asks("/new")
    afresh = await prompt_for(world, owner, "蛋糕")
    assert len(afresh.turns) == 1
    assert "能吃吗" not in afresh.text
    assert "green" in afresh.text
    assert "能吃吗" in await uses(world, owner, "search_memory", query="蛋糕")

    assert not any(KEY in json.dumps(call.body) for call in world.models.calls)
    stored = b"".join(path.read_bytes() for path in (world.home / "data").glob("gugabobo.db*"))
    assert "过敏".encode() in stored
    assert KEY.encode() not in stored
    assert b"2345-WXYZ" not in stored


async def test_what_is_private_stays_in_its_conversation(world):
    await world.start(llm_context_messages=2, chat_rate_per_minute=0)
    owner, stranger, group = world.owner("qq"), world.qq.person(20002), world.qq.group(777)
    await owner.asks("记住我的诊断是哮喘")
    await owner.asks("全局记住诊断问题请去看医生")
    await owner.asks("诊断书在抽屉里")
    await owner.asks("hello")
    await world.cli("summary", "set", "qq:user:20001", "诊断之后很担心")

    private = ("哮喘", "抽屉", "担心")
    at_home = await prompt_for(world, owner, "诊断")
    assert all(word in at_home.text for word in private)
    seen = len(world.models.calls)
    for person, place in ((stranger, None), (owner, group)):
        assert "看医生" in await uses(world, person, "search_memory", group=place, query="诊断")
        for text in ("诊断", "/memories 诊断", "/memories", "/forget 1"):
            await person.asks(text, group=place, mention=bool(place))
    elsewhere = [*world.models.calls[seen:], *stranger.messages, *group.messages]
    assert not [word for word in private for each in elsewhere if word in each.text]
    assert "看医生" not in await stranger.asks("/memories")
    for text in ("/new", "/forget all"):
        assert "trusted" in await stranger.asks(text, group=group, mention=True)
    assert len(world.rows(Memory)) == 2


async def test_long_talks_with_tools_are_trimmed_and_summarised_by_whole_turns(world):
    """The fake refuses an orphaned tool result, lost reasoning, a temperature or a forced tool."""

    def answer(call):
        if is_summary(call):
            return f"SUMMARY {call.prompt.count('SUMMARY')}"
        return "done" if call.turns[-1].role == "tool" else Reply.tool("search_memory", query="zz")

    world.models.on("", answer)
    limits = {"llm_history_token_budget": 400, "llm_summary_trigger_tokens": 400}
    await world.start(**limits, llm_summary_keep_recent_tokens=100)
    person = world.qq.person(20002)
    for text in ["my locker is number 4417", *(f"small talk {n}" for n in range(10))]:
        await person.asks(text)
        await world.settle()
    await world.bot.kill()
    await world.start()

    call = await prompt_for(world, person, "which locker?")
    assert "SUMMARY 1" in call.turns[0].text
    assert [turn.role for turn in call.turns[1:5]] == ["user", "assistant", "tool", "assistant"]
    assert call.body["messages"][3]["reasoning_content"]
    assert "small talk 1\n" not in call.text
    assert "4417" in call.prompt
    assert "4417" in next(filter(is_summary, world.models.calls)).prompt
    assert len(world.rows(Message)) == 24
    assert world.rows(ModelCall, ModelCall.purpose == "summary", ModelCall.cost_usd > 0)
    assert all(day.guests_usd == day.total_usd for day in world.rows(DaySpend))


async def test_a_slow_summary_delays_no_answer_and_does_not_undo_a_fresh_start(world):
    release = asyncio.Event()

    async def slowly(_call):
        await release.wait()
        return "what came before"

    world.models.on(is_summary, slowly)
    await world.start(llm_summary_trigger_tokens=30)
    person = world.qq.person(20002)
    for number in range(3):
        await person.asks(f"a message that is long enough, number {number}")
    await until(lambda: any(map(is_summary, world.models.calls)))
    assert "still there" in await person.asks("still there")
    await person.asks("/new")
    release.set()
    await world.settle()
    assert [state.summary for state in world.rows(Conversation)] == [""]


async def test_vexor_ranks_by_meaning_and_words_take_over_when_it_fails(world):
    service = await world.add(FakeEmbeddings(("espresso", "drink"), ("Oslo", "live")))
    await world.start(vexor_memory_enabled=True, vexor_timeout_seconds=60, llm_memory_items=1)
    owner = world.owner("qq")
    for fact in ("I love espresso", "my home is Oslo", "the car is red"):
        await owner.asks(f"remember {fact}")

    assert "espresso" in (await prompt_for(world, owner, "a drink?")).prompt
    assert "Oslo" in (await prompt_for(world, owner, "where do I live?")).prompt
    assert len(world.rows(ModelCall, ModelCall.purpose == "embedding")) == 2
    assert not (world.home / ".vexor").exists()

    service.fail("embeddings", status=401, times=99)
    assert "Oslo" in (await prompt_for(world, owner, "my home?")).prompt
    assert "car is red" in (await prompt_for(world, owner, "a drink?")).prompt


async def test_messages_go_out_and_in_from_the_terminal(world):
    lines = [
        {
            "conversation_id": "QQ:user:42",
            "role": "User",
            "name": "小林",
            "content": "我爱喝咖啡\u2028!",
        },
        {"conversation_id": "qq:user:42", "role": "assistant", "name": None, "content": KEY},
    ]
    dated = [line | {"created_at": "2025-03-02T08:00:00+08:00"} for line in lines]
    text = "\r\n\r\n".join(json.dumps(line, ensure_ascii=False) for line in dated)
    file = world.home / "in.jsonl"

    file.write_bytes(f'{text}\n{{"conversation_id": "a", "role": "user"}}'.encode())
    assert (
        "第 4 行有问题（content" in (await world.cli("messages", "import", file, ok=False)).stderr
    )
    assert not world.rows(Message)
    file.write_bytes(text.encode("utf-8-sig"))
    await world.cli("messages", "import", file)
    found = await world.cli("messages", "search", "咖啡", "-c", "qq:user:42", "--json")
    assert [(hit["conversation_id"], hit["name"]) for hit in found.json] == [
        ("person:1:direct", "小林")
    ]

    file.unlink()
    assert "2 条" in (await world.cli("messages", "export", file)).stderr
    assert file.stat().st_mode & 0o077 == 0
    assert json.loads(file.read_bytes().splitlines()[1]) == {
        "conversation_id": "qq:user:42",
        "role": "assistant",
        "name": "",
        "content": "[redacted]",
        "created_at": "2025-03-02T08:00:00+08:00",
    }
    await world.cli("messages", "import", file)
    assert len((await world.cli("messages", "list", "--json")).json) == 2


@pytest.mark.parametrize("written", ["20250302", "20250302T000000+0800", "1740844800"])
def test_an_imported_time_may_be_in_the_basic_form_or_in_seconds(written):
    line = {"conversation_id": "a", "role": "user", "content": "hi", "created_at": written}
    [read] = archive.parse(parse({}), [json.dumps(line).encode()])
    assert read.created_at.timestamp() == 1740844800


async def test_the_terminal_edits_what_a_running_bot_remembers(world):
    subject = ("--subject", "qq:user:20002")
    await world.cli("memory", "add", "用户喜欢蓝色", *subject, "--memory-type", "preference")
    await world.start()
    person = world.qq.person(20002)
    assert "蓝色" in (await prompt_for(world, person, "first words")).text

    await world.cli("memory", "edit", 1, "用户喜欢绿色", "--importance", 8)
    await world.cli("messages", "clear", "qq:user:20002", "--yes")
    await world.cli("summary", "set", "qq:user:20002", "正在测试")
    text = (await prompt_for(world, person, "hello")).text
    assert [word in text for word in ("绿色", "正在测试", "蓝色", "first words")] == [1, 1, 0, 0]
    (memory,) = (await world.cli("memory", "search", "绿色", *subject, "--json")).json
    assert (memory["memory_type"], memory["importance"]) == ("preference", 8)
    assert (await world.cli("summary", "show", "qq:user:20002")).stdout == "正在测试\n"


async def test_a_subject_that_no_chat_has_gets_a_warning(world):
    for command in (("memory", "add", "香菜", "--subject"), ("summary", "set")):
        words = ["香菜"] if "summary" in command else []
        assert "qq:user:123" in (await world.cli(*command, "20001", *words)).stderr
        for subject in ("qq:20001", "telegram:group:-1009:topic:3"):
            assert not (await world.cli(*command, subject, *words)).stderr


async def test_help_and_memories_are_asked_for_in_chinese(world):
    await world.start()
    owner = world.owner("telegram")
    await owner.asks("记住我不吃香菜")
    assert "香菜" in await owner.asks("我的记忆")
    assert "/summary：群聊总结" in await owner.asks("帮助")
    assert not world.models.calls


async def test_several_memories_are_deleted_together_or_not_at_all(world):
    await world.start()
    owner = world.owner("qq")
    for number in range(1, 8):
        await owner.asks(f"记住第 {number} 件事")
    assert "没有找到记忆 #9" in await owner.asks("删除记忆 7，9")
    for words in ("删除记忆 1、２", "删除记忆 #3 #4", "/forget 5 6 5"):
        assert "已经忘掉" in await owner.asks(words)
    assert [memory.id for memory in world.rows(Memory)] == [7]

    await owner.asks("记住第 8 件事")
    for words in ("/forget 全部", "删除记忆 所有", "/forget all 1"):
        assert "/forget 全部 2" in await owner.asks(words)
    assert len(world.rows(Memory)) == 2
    assert "已经忘掉" in await owner.asks("/forget 全部 ２")
    assert not world.rows(Memory)


async def test_forgetting_by_words_takes_only_whole_words_that_say_something(world):
    await world.start(language="en")
    owner = world.owner()
    await owner.asks("/remember our team likes teas, as does Will, and everything in it")
    assert "No memory here" in await owner.asks("/forget tea")
    assert "/forget NUMBER" in await owner.asks("/forget it")
    assert "/forget all 1" in await owner.asks("/forget everything")
    assert "Forgotten" in await owner.asks("/forget will")


async def test_a_group_remembers_who_said_i(world):
    await world.start()
    group, owner = world.qq.group(30003), world.owner("qq")
    assert "owner: 我对芒果过敏" in await owner.asks("记住我对芒果过敏", group=group, mention=True)
    assert "owner" not in await owner.asks("记住我们周五开会", group=group, mention=True)
