import re
from datetime import timedelta

from sqlalchemy import update

from gugabobo.chat.drafts.tables import Draft, DraftStatus
from gugabobo.chat.reminders.tables import Reminder
from gugabobo.jobs import enqueue
from gugabobo.jobs.tables import JobRow
from gugabobo.messaging import expiry
from tests.fakes.models import Reply
from tests.waiting import until
from tests.world.tools import script, uses

CONTENT = "明天 **八点** 见 [CQ:at,qq=all]"


async def card(world, owner, recipient, group=None):
    tool = f"send_{recipient.platform.name}_message"
    more = {"is_group": True} if recipient.is_group else {}
    await uses(world, owner, tool, group=group, recipient=recipient.id, content=CONTENT, **more)
    return await (group or owner).next_message()


async def test_a_message_goes_once_and_only_on_its_authors_word(world, platform):
    await world.start(owner_qq_ids="20001,20005")
    owner, friend = world.owner("qq"), platform.person(20002)
    other_owner, group = world.qq.person(20005), world.qq.group(30003)

    shown = await card(world, owner, friend)
    assert CONTENT in shown
    assert "20002" in shown
    assert "没有你的草稿" in await other_owner.asks("确认发送 #1")
    assert "没有你的草稿" in await owner.asks("确认发送 #1", group=group, mention=True)
    assert "草稿" not in await world.qq.person(20009).asks("确认发送 #1")
    await owner.asks("确认发送 #1", forwarded=True)
    for words in ("确认发送", "确认"):
        assert "请带上编号" in await owner.asks(words)
    assert not friend.messages

    await owner.says("确认发送＃１。")
    await owner.message_with("已完成")
    assert "什么也没有做" in await owner.asks("确认发送 #1")

    assert "要引用这条消息" in await card(world, owner, friend, group=group)
    assert "只能由发起人" in await other_owner.asks("确认发送 #2", group=group, mention=True)
    assert "已取消" in await owner.asks("取消发送 #2", group=group, mention=True)
    assert "什么也没有做" in await owner.asks("确认发送 #2", group=group, mention=True)

    await card(world, owner, friend)
    [draft] = world.rows(Draft, Draft.id == 3)
    earlier = update(Draft).values(expires_at=draft.expires_at - timedelta(minutes=10))
    await world.db.write(lambda tx: tx.execute(earlier).close())
    assert "请带上编号" not in await owner.asks("确认")
    assert "已过期" in await owner.asks("确认发送 #3")
    await world.settle()
    assert [message.text for message in friend.messages] == [CONTENT]


async def test_a_doubtful_or_refused_send_is_reported_and_not_repeated(world, database_url):
    await world.start(database_url=database_url)
    owner, friend, left = world.owner("telegram"), world.qq.person(20002), world.qq.group(30003)

    shown = await card(world, owner, friend)
    assert "确认发送 #1" in shown.buttons.values()
    world.qq.timeouts.append(True)
    await owner.says("确认发送 #1")
    await owner.message_with("结果未知")
    assert "不会重发" in await owner.asks("确认发送 #1")

    world.qq.gone.add(left.id)
    await card(world, owner, left)
    await owner.says("确认发送 #2")
    assert "移出该群" in await owner.message_with("失败")
    assert [draft.status for draft in world.rows(Draft)] == ["unknown", "failed"]
    assert (world.qq.count("send_private_msg"), world.qq.count("send_group_msg")) == (1, 1)

    world.qq.gone.clear()
    (refused,) = world.rows(JobRow, JobRow.status == "failed")
    await world.cli("execution", "retry", "job", refused.id)
    assert CONTENT in await left.next_message()
    await owner.message_with("已完成")
    assert [draft.status for draft in world.rows(Draft)] == ["unknown", "done"]


async def test_a_draft_outlasts_a_link_between_its_authors_accounts(world):
    await world.start()
    first, owner, friend = world.owner("telegram"), world.owner("qq"), world.qq.person(20002)
    await first.asks("/whoami")
    await card(world, owner, friend)
    code = re.search("GB-[A-Z0-9-]+", (await first.asks("/link")).text)[0]
    await owner.asks(f"/link {code}")
    assert "#1" in await owner.asks("/drafts")
    await owner.says("确认发送 #1")
    assert CONTENT in await friend.next_message()


async def test_a_crash_after_the_tools_ran_leaves_one_draft_and_one_reminder(world):
    await world.start()
    owner, crashed = world.owner("qq"), []

    def answer(call):
        if call.results:
            return Reply("好了", delay=0 if crashed else 60)
        words = "second wording" if crashed else "first wording"
        draft = ("send_qq_message", {"recipient": 20002, "content": words})
        return Reply(tools=[draft, draft, ("set_reminder", {"text": words, "in_minutes": 90})])

    world.models.on("do both", answer)
    await owner.says("do both")
    await until(lambda: any(call.results for call in world.models.calls))
    await world.bot.kill()
    crashed.append(True)
    await world.start()
    await owner.message_with("好了")
    await world.settle()
    assert [draft.content for draft in world.rows(Draft)] == ["second wording"]
    assert [reminder.text for reminder in world.rows(Reminder)] == ["second wording"]
    assert len(owner.messages) == 3


async def test_the_terminal_shows_a_draft_and_takes_the_answer(world):
    words = script(world, ("edit_agent_guidance", {"name": "rules.md", "content": "Be brief."}))
    assert "确认发送 #1" in (await world.cli("chat", words)).stdout
    assert "已完成" in (await world.cli("chat", "确认发送 #1")).stdout
    assert (world.home / "rules.md").read_text() == "Be brief.\n"
    assert world.rows(Draft)[0].status == DraftStatus.DONE


async def test_hints_give_a_draft_its_own_number(world, repo):
    owner, friend = world.owner("qq"), world.qq.person(20002)
    pr = repo.open_pr({"a": "1"})
    await world.start(language="zh")
    await owner.says(f"同意合并 acme/web#{pr.number}")
    await owner.message_with("再回复一次")
    shown = await card(world, owner, friend)

    assert "（确认发送 #1）" in await owner.asks("/pending")
    for words in ("同意", "发吧"):
        assert "什么都没做。这份草稿请回复「确认发送 #1」" in await owner.asks(words, quote=shown)
    assert not friend.messages


async def test_an_answer_that_quotes_a_draft_needs_no_number(world):
    await world.start()
    owner, friend = world.owner("qq"), world.qq.person(20002)
    shown = await card(world, owner, friend)
    assert "请带上编号" in await owner.asks("确认发送", quote=await owner.asks("/drafts"))
    await owner.says("确认发送", quote=shown)
    assert CONTENT in await friend.next_message()


async def test_a_draft_for_a_channel_that_is_gone_is_reported_when_it_expires(world):
    await world.start()
    owner = world.owner("telegram")
    await world.http.post("/runtime/qq/stop", json={"confirm_text": "STOP"})
    await card(world, owner, world.qq.person(20002))
    await owner.asks("确认发送 #1")
    await world.bot.stop()
    with world.db.transaction() as tx:
        tx.execute(update(JobRow).values(created_at=tx.now - 2 * expiry.PATIENCE))
        enqueue(tx, expiry.EXPIRE)
    world.configure(napcat_access_token=None)
    await world.spawn("serve")
    await owner.message_with("#1")
    assert world.rows(Draft)[0].status == DraftStatus.FAILED
