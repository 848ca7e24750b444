from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from gugabobo.chat.reminders import store
from gugabobo.chat.reminders.tables import Reminder
from tests.fakes.models import Reply
from tests.web.conftest import ok
from tests.world.people import code_of
from tests.world.tools import script, uses


async def remind(world, person, group=None, **what):
    await uses(world, person, "set_reminder", group=group, **what)
    return await (group or person).message_with("已设好提醒")


async def test_a_reminder_comes_when_due_in_the_persons_zone(world, platform):
    await world.start(reminder_max_per_person=2)
    ming = platform.person(20002)
    use = partial(uses, world, ming)

    await remind(world, ming, text="关火", in_minutes=0.01)
    assert (await ming.next_message()).text == "⏰ 提醒：关火"

    assert "09:00（每天）吃药" in await remind(world, ming, text="吃药", cron="0 9 * * *")
    assert "不认识时区" in await ming.asks("/timezone 火星")
    assert "Europe/London" in await ming.asks("设置时区：europe/london")
    [daily] = world.rows(Reminder)
    assert daily.due_at.astimezone(ZoneInfo("Europe/London")).hour == 9
    assert "America/Lima" in await use("set_timezone", name="America/Lima")
    assert "09:00（每天）" in await ming.asks("/reminders")

    assert "every 30 minutes" in await use("set_reminder", text="x", cron="*/5 * * * *")
    assert "It is now" in await use("set_reminder", text="x", at="2020-01-01T09:00")
    await remind(world, ming, text="交房租", in_minutes=600)
    assert "Cancel one first" in await use("set_reminder", text="x", in_minutes=5)
    assert "Cancelled" in await use("cancel_reminder", number=2)
    assert "已取消提醒 #3" in await ming.asks("取消提醒：3")
    assert not world.rows(Reminder)


async def test_a_draft_or_a_repeated_call_takes_no_reminders_place(world):
    await world.start(reminder_max_per_person=1)
    draft = ("send_qq_message", {"recipient": "20002", "content": "hi"})
    reminder = ("set_reminder", {"text": "关火", "in_minutes": 600})
    answer = await world.owner("qq").asks(script(world, draft, reminder, reminder))
    assert answer.text.count("Set for") == 2
    assert len(world.rows(Reminder)) == 1


async def test_a_reminder_in_a_group_mentions_who_asked(world, platform):
    await world.start()
    ming = platform.person(20002, "🐧阿明")
    group = platform.group(-100900 if platform.name == "telegram" else 900)
    await remind(world, ming, group, text="开会", in_minutes=0.01)
    due = await group.next_message()
    if platform.name == "telegram":
        [entity] = due.raw["entities"]
        assert due.text == "🐧阿明 ⏰ 提醒：开会"
        assert (entity["type"], entity["user"]["id"]) == ("text_mention", 20002)
        assert (entity["offset"], entity["length"]) == (0, 4)
    else:
        assert due.raw["raw_message"] == "[CQ:at,qq=20002] ⏰ 提醒：开会"


async def test_private_reminders_stay_private(world):
    await world.start()
    ming, hong, group = (
        world.qq.person(20002, "阿明"),
        world.qq.person(20003),
        world.qq.group(30003),
    )
    here = {"group": group, "mention": True}
    await remind(world, ming, text="看医生", in_minutes=600)
    await remind(world, ming, group, text="开会", in_minutes=600)

    assert "开会" in await ming.asks("/reminders", **here)
    assert "开会" in await uses(world, ming, "list_reminders", group=group)
    assert "开会" in await world.owner("qq").asks("/reminders", **here)
    assert "没有你的提醒" in await ming.asks("取消提醒 1", **here)
    assert "没有你的提醒" in await hong.asks("取消提醒 2", **here)
    assert "没有你的提醒" in await hong.asks("取消提醒 1")
    assert "没有提醒" in await hong.asks("/reminders")
    assert not any("看医生" in message for message in group.messages)
    assert "看医生" in await ming.asks("我的提醒")

    await world.owner("qq").asks("/access qq:group:30003 blocked")

    def make_due(tx, number):
        store.unschedule(tx, reminder := tx.require(Reminder, number))
        store.schedule(tx, reminder, tx.now)

    await world.db.write(make_due, 2)
    await world.settle()
    assert len(world.rows(Reminder)) == 1
    assert not group.unread

    await world.owner("qq").asks("/access qq:20002 blocked")
    await world.db.write(make_due, 1)
    await world.settle()
    assert not (world.rows(Reminder) or ming.unread)


async def test_after_days_of_downtime_each_reminder_comes_once_with_no_model(world, database_url):
    await world.start(database_url=database_url)
    ming = world.qq.person(20002)
    await remind(world, ming, text="喝水", cron="0 0 1 1 *")
    await remind(world, ming, text="取快递", in_minutes=600)
    await world.settle()
    await world.bot.kill()

    def miss_three_days(tx):
        tx.require(Reminder, 1).cron = f"{(tx.now.minute + 30) % 60} * * * *"
        for number in (1, 2):
            store.unschedule(tx, reminder := tx.require(Reminder, number))
            store.schedule(tx, reminder, tx.now - timedelta(days=3))
        return tx.now

    now = await world.db.write(miss_three_days)
    calls = len(world.models.calls)
    await world.start()
    await world.settle()
    assert sorted(message.text.split("\n")[0][5:] for message in ming.unread) == ["取快递", "喝水"]
    assert all("那时我不在线" in message for message in ming.unread)
    assert len(world.models.calls) == calls
    [hourly] = world.rows(Reminder)
    assert now < hourly.due_at < now + timedelta(hours=1)


async def test_cancelling_its_job_deletes_a_reminder(world):
    await world.start()
    ming, api = world.qq.person(20002, "阿明"), world.http
    assert "（每年）" in await remind(world, ming, text="过生日", cron="0 9 8 5 *")
    await remind(world, ming, text="取快递", in_minutes=600)
    job = f"/executions/job/{world.rows(Reminder)[0].job_id}"
    page = (await api.get("/dashboard/executions")).text
    assert "阿明 · 过生日" in page and "05-08 09:00" in page and f"{job}/cancel" in page
    assert "取快递" in (await world.cli("execution", "list")).stdout

    await ok(api.post(f"{job}/cancel", json={"confirm_text": "CANCEL"}))
    left = await ming.asks("我的提醒")
    assert "取快递" in left and "过生日" not in left
    await world.cli("execution", "cancel", "reminder", 2)
    assert "没有提醒" in await ming.asks("我的提醒")

    assert f"{job}/retry" not in (await api.get("/dashboard/executions")).text
    assert "重新设" in (await world.cli("execution", "retry", "reminder", 1, ok=False)).stderr


async def test_zones_have_the_same_names_in_chat_and_in_the_settings(world):
    await world.start(timezone="东京")
    ming = world.qq.person(20002)
    assert "Asia/Tokyo" in await ming.asks("/timezone")
    assert "时区是 UTC+8，" in await ming.asks("设置时区 ＵＴＣ＋８")
    assert "时区 UTC+8。" in await remind(world, ming, text="吃药", cron="0 9 * * *")
    assert "(UTC+8)" in world.models.calls[-1].text
    assert world.rows(Reminder)[0].due_at.astimezone(ZoneInfo("UTC")).hour == 1

    moves = ("set_timezone", {"name": "Asia/Dubai"}), ("set_timezone", {"name": "America/Lima"})
    at_ten = (datetime.now(UTC) + timedelta(days=3)).strftime("%Y-%m-%dT10:00")
    await ming.asks(script(world, moves[0], ("set_reminder", {"text": "a", "at": at_ten})))
    assert "10:00" in await ming.message_with("已设好提醒")
    await ming.asks(script(world, ("set_reminder", {"text": "b", "cron": "0 7 * * *"}), moves[1]))
    assert "07:00" in await ming.message_with("已设好提醒")

    world.configure(timezone="utc-5")
    assert "UTC-5" in (await world.cli("config", "show")).stdout
    world.configure(timezone="火星")
    assert "Asia/Shanghai" in (await world.cli("status", ok=False)).stderr
    world.configure(timezone=None)


async def test_moving_a_reminder_is_all_or_nothing(world):
    await world.start(reminder_max_per_person=1)
    ming, endings = world.telegram.person(5), [Reply("好"), Reply(status=400)]
    await remind(world, ming, text="吃药", in_minutes=600)
    moves = [
        ("cancel_reminder", {"number": 1}),
        ("set_reminder", {"text": "晚点", "in_minutes": 700}),
    ]
    world.models.on(
        lambda call: call.prompt.endswith("改时间"),
        lambda call: endings.pop() if call.turns[-1].role == "tool" else Reply(tools=moves),
    )
    for left in ("吃药", "晚点"):
        await ming.asks("改时间")
        assert [reminder.text for reminder in world.rows(Reminder)] == [left]


async def test_a_daily_reminder_keeps_its_hour_as_accounts_are_linked_and_unlinked(world):
    await world.start()
    on_qq, on_telegram = world.qq.person(20002), world.telegram.person(7)
    await remind(world, on_qq, text="吃药", cron="0 9 * * *")
    await on_telegram.asks("/timezone London")
    for words in (f"/link {await code_of(on_qq)}", "/unlink"):
        await on_telegram.asks(words)
        await on_qq.next_message()
        assert "09:00（每天）" in await on_qq.asks("/reminders")
