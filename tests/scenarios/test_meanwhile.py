"""A chat stays right when a refusal, a move or a link comes in the middle of it."""

import asyncio

import pytest

from gugabobo.chat.memory.tables import Conversation
from gugabobo.jobs.tables import JobRow
from gugabobo.messaging.tables import Delivery
from gugabobo.releases import holds
from tests.fakes.models import Reply
from tests.waiting import until
from tests.world.people import code_of, hold
from tests.world.tools import script, uses

pytestmark = pytest.mark.slow


async def test_a_refused_message_spoils_neither_recall_nor_the_summary(world):
    await world.start(llm_context_messages=4, llm_summary_trigger_tokens=300)
    ann = world.telegram.person(1)
    world.models.on("FORBIDDEN", Reply("content_filter", status=400))
    for words in ("FORBIDDEN penguin", *(f"line {n} " + "word " * 40 for n in range(4))):
        await ann.asks(words)
    assert "penguins" in await ann.asks("do you like penguins")
    await until(lambda: world.rows(Conversation)[0].summarised)
    assert "do you like" in await uses(world, ann, "search_memory", query="penguin")
    assert sum("FORBIDDEN" in call.text for call in world.models.calls) == 1


async def test_a_move_under_a_turn_does_not_undo_a_fresh_start(world):
    await world.start()
    owner, group = world.owner(), world.telegram.group(-1)
    for words in ("old tuna", "/new"):
        await owner.asks(words, group=group, mention=True)
    release = hold(world, "slowly")
    await owner.says("slowly", group=group, mention=True)
    await until(lambda: "slowly" in world.models.calls[-1].prompt)
    moved = await world.telegram.upgrade(group, -1001, owner)
    await until(lambda: world.rows(Conversation, Conversation.id == "telegram:group:-1001"))
    release.set()
    await moved.next_message()
    await world.settle()
    await owner.asks("hello", group=moved, mention=True)
    assert "slowly" in world.models.calls[-1].text and "tuna" not in world.models.calls[-1].text


async def test_what_was_held_while_a_group_moved_follows_it(world):
    await world.start()
    owner, group = world.owner(), world.telegram.group(-1)
    await world.http.post("/runtime/telegram/stop", json={"confirm_text": "STOP"})
    await owner.says("/remember meetings on Friday", group=group, mention=True)
    moved = await world.telegram.upgrade(group, -1001, owner)
    await until(lambda: world.rows(JobRow, JobRow.kind == "chat.sweep"))
    await world.http.post("/runtime/telegram/start")
    await moved.next_message()
    await world.settle()
    assert "Friday" in await owner.asks("/memories", group=moved, mention=True)


async def test_a_draft_made_while_its_author_links_can_be_confirmed(world):
    await world.start()
    on_telegram, on_qq, linked = world.owner(), world.owner("qq"), asyncio.Event()
    await on_telegram.asks("hello")
    code, friend = await code_of(on_qq), world.qq.person(20002)

    async def draft(call):
        await linked.wait()
        sending = Reply.tool("send_qq_message", recipient="20002", content="hi")
        return "ok" if call.turns[-1].role == "tool" else sending

    world.models.on(lambda call: "draft it" in call.prompt, draft)
    await on_qq.says("draft it")
    await until(lambda: "draft it" in world.models.calls[-1].prompt)
    await on_telegram.asks(f"/link {code}")
    linked.set()
    await on_qq.message_with("草稿")
    await on_qq.says("确认发送 #1")
    await friend.message_with("hi")


async def test_a_group_hears_a_cards_number_and_not_its_title(world, repo):
    pr, owner = repo.open_pr({"a": "1"}, title="Secret plans"), world.owner()
    group = world.telegram.group(-5)
    await world.start(language="en")
    for words in (f"/merge acme/web#1@{pr.head_sha}",) * 2 + ("don't merge",):
        told = await owner.asks(words, group=group, mention=True)
        assert "#1" in told and "Secret" not in told


async def test_only_what_a_provider_rejects_is_left_out_and_an_export_keeps_the_mark(world):
    await world.start()
    ann, name = world.telegram.person(1), "telegram:user:1"
    for words, status in (("UNPAID", 402), ("FORBIDDEN", 400)):
        world.models.on(lambda call, words=words: call.prompt.endswith(words), Reply(status=status))
        await ann.asks(words)
    await world.cli("messages", "export", kept := world.root / "kept.jsonl")
    await world.cli("messages", "clear", name, "--yes")
    await world.cli("messages", "import", kept)
    await ann.asks("hello")
    assert "UNPAID" in world.models.calls[-1].text
    assert "FORBIDDEN" not in world.models.calls[-1].text


@pytest.mark.parametrize("words", ["取消合并", "/pause"])
async def test_second_thoughts_stop_a_merge_whose_approval_is_still_in_the_queue(
    world, repo, words
):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    pr.check("test")
    await world.start()
    releases = [hold(world, "first"), hold(world, "second")]
    for said in ("first", f"/merge acme/web#1@{pr.head_sha}", "second", words):
        await owner.says(said)
    await until(lambda: len(world.rows(JobRow, JobRow.kind == "chat.turn")) == 4)
    releases[0].set()
    await until(
        lambda: world.rows(JobRow, (JobRow.kind == "pull.follow") & (JobRow.status == "done"))
    )
    releases[1].set()
    await world.settle()
    assert not pr.merged
    assert "chat.turn" not in (await world.http.get("/executions?work_only=true")).text


@pytest.mark.parametrize(
    "words", ["/revise add a test", "改一下 acme/web#1：加个测试", "改一下：加个测试"]
)
async def test_a_revision_that_has_yet_to_be_read_holds_merges(world, words):
    await world.start()
    hold(world, "first")
    for said in ("first", words):
        await world.owner().says(said)
    await until(lambda: len(world.rows(JobRow, JobRow.kind == "chat.turn")) == 2)
    assert await world.db.read(holds.objected)


async def test_a_card_that_was_kept_back_is_sent_once_replies_are_on(world, repo):
    pr, owner = repo.open_pr({"a": "1"}), world.owner()
    former = world.telegram.person(7)
    world.configure(owner_qq_ids=None, owner_telegram_ids=f"{owner.id},7")
    await world.start(telegram_reply_enabled=False)
    await owner.says(f"/merge {pr.reference}")
    await until(lambda: [row.status for row in world.rows(Delivery)] == ["withheld"] * 3)
    await world.bot.stop()
    await world.start(telegram_reply_enabled=True, owner_telegram_ids=owner.id)
    await owner.message_with(pr.head_sha[:7])
    await world.settle()
    assert (len(owner.messages), former.messages) == (1, [])


async def test_so_is_a_drafts_card_in_a_group(world):
    owner, group = world.owner(), world.telegram.group(-5)
    await world.start(telegram_reply_enabled=False)
    words = script(world, ("send_qq_message", {"recipient": "20002", "content": "hi"}))
    await owner.says(words, group=group, mention=True)
    await until(lambda: [row.status for row in world.rows(Delivery)] == ["withheld"] * 2)
    for role in ("blocked", "user"):
        await world.bot.stop()
        assert not group.unread
        await world.cli("access", "set", "telegram:group:-5", role)
        await world.start(telegram_reply_enabled=True)
        await owner.asks("/whoami")
        await world.settle()
    await group.message_with("#1")
