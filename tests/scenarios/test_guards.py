from sqlalchemy import update

from gugabobo.chat.tables import Allowance
from gugabobo.jobs.tables import JobRow
from gugabobo.spend.tables import DaySpend, ModelCall
from tests.fakes.models import Reply
from tests.waiting import until
from tests.world.people import hold, text


def turn_back(world, **values):
    with world.db.transaction() as tx:
        tx.execute(update(Allowance).values(**values))


async def test_each_limit_is_explained_once_and_spares_owners(world):
    await world.start(chat_rate_per_minute=3, chat_daily_quota=4)
    mei, owner = world.qq.person(301), world.owner("qq")
    first = await mei.says("one")
    await mei.next_message()
    for _ in range(5):
        await world.qq.deliver(first.raw)
    assert ["echo" in await mei.asks(words) for words in ("two", "three")] == [True, True]
    for _ in range(5):
        await mei.says("too fast")
    await world.settle()
    assert (await mei.next_message()).text == text("chat.too_fast") and not mei.unread

    turn_back(world, minute_began=0)
    assert "echo" in await mei.asks("four")
    for _ in range(5):
        await mei.says("too many")
    await world.settle()
    assert (await mei.next_message()).text == text("chat.quota_used") and not mei.unread
    assert "qq:301" in await mei.asks("/whoami")
    for _ in range(5):
        assert "echo" in await owner.asks("no limit")
    turn_back(world, minute_began=0, day="2020-01-01")
    assert "echo" in await mei.asks("a new day")


async def test_strangers_cannot_spend_the_owners_share_of_the_budget(world):
    await world.start(daily_budget_usd=1)
    mei, owner = world.qq.person(301), world.owner("qq")
    world.models.on("", Reply("dear", tokens=(600_000, 1000)))
    assert "dear" in await mei.asks("one")
    assert (await mei.asks("two")).text == text("spend.budget_spent")
    await mei.says("three")
    assert "dear" in await owner.asks("one")
    assert "GUGABOBO_DAILY_BUDGET_USD" in await owner.asks("two")
    await world.settle()
    assert not mei.unread
    calls, (day,) = world.rows(ModelCall), world.rows(DaySpend)
    assert [(call.input_tokens, call.output_tokens) for call in calls] == [(600_000, 1000)] * 2
    assert (day.guests_usd, day.total_usd) == (calls[0].cost_usd, calls[0].cost_usd * 2)


async def test_a_flood_in_one_group_holds_up_nobody_else(world):
    await world.start(chat_group_rate_per_minute=10)
    group, release = world.qq.group(900), hold(world, "flood")
    for number in range(40):
        await world.qq.person(500 + number).says("flood", group=group, mention=True)
    assert "echo" in await world.qq.person(301).asks("calm")
    assert len(world.models.calls) == 2
    release.set()
    await world.settle()
    assert len(group.messages) == 11
    assert sum(text("chat.too_fast") in message for message in group.messages) == 1


async def test_a_burst_on_the_socket_keeps_its_order_and_others_pass_it(world):
    world.qq.websocket = True
    await world.start(chat_rate_per_minute=0, chat_group_rate_per_minute=0)
    group, mei, li = world.qq.group(900), world.qq.person(301), world.qq.person(302)
    hold(world, "")
    with world.db.transaction():  # nothing can be stored until all of it has been sent
        for number in range(150):
            await mei.says(str(number), group=group, mention=True)
        await li.says("calm")
    await until(lambda: len(world.rows(JobRow, JobRow.kind == "chat.turn")) == 151)
    stored = [job.args["message"]["text"] for job in world.rows(JobRow, JobRow.kind == "chat.turn")]
    assert stored[-1] != "calm"
    assert [int(words) for words in stored if words != "calm"] == list(range(150))


async def test_owners_hear_on_telegram_that_qq_is_offline_and_back(world):
    owner, on_qq = world.owner("telegram"), world.owner("qq")
    await world.start(channel_offline_seconds=0.2)
    await world.qq.log_out()
    assert text("qq.logged_out") in await owner.next_message()
    await owner.asks("/whoami")
    world.qq.online = True
    status = {"online": True, "good": True}
    await world.qq.report("meta_event", meta_event_type="heartbeat", status=status, interval=30000)
    await until(lambda: owner.unread)
    await world.settle()
    assert [message.text for message in owner.unread] == [text("chat.channel_back", channel="qq")]
    assert not on_qq.messages
