"""Stories of Telegram, through a real process."""

import asyncio
import json
from datetime import timedelta

import pytest
from sqlalchemy import update

from gugabobo.chat.memory.tables import Message
from gugabobo.jobs.tables import JobRow
from gugabobo.messaging import Address, Outbound, outbox
from gugabobo.messaging.tables import Delivery
from tests.fakes.models import Reply
from tests.fakes.telegram import TOKEN
from tests.needs import need_outside_data
from tests.waiting import until

SECRET = "webhook-test-secret"
SIGNED = {"X-Telegram-Bot-Api-Secret-Token": SECRET}


def queue(world, chat, text, platform="telegram"):
    to = Address(platform=platform, chat_id=chat.id, is_group=chat.is_group)
    with world.db.transaction() as tx:
        return outbox.send(tx, to, Outbound(text=text))


def delivery(world, delivery_id):
    return world.rows(Delivery, Delivery.id == delivery_id)[0]


async def test_the_address_behind_linked_words_is_read_and_spoils_no_command(world):
    await world.start()
    owner, links = world.owner("telegram"), {"this": "https://example.org/a"}
    await owner.asks("read this", links=links)
    assert world.models.calls[-1].prompt.endswith("read this\nhttps://example.org/a")
    assert links["this"] in await owner.asks("remember this page", links=links)
    assert "Asia/Tokyo" in await owner.asks("/timezone Tokyo", links={"Tokyo": links["this"]})
    await owner.asks("and this", links={"this": f"https://example.org/{TOKEN}"})
    assert "example.org" in (kept := str([job.args for job in world.rows(JobRow)]))
    assert TOKEN not in kept


async def test_a_webhook_update_is_acknowledged_at_once_and_answered_once(world):
    telegram, ann, thought = world.telegram, world.telegram.person(1), asyncio.Event()

    async def slowly(_call):
        await thought.wait()
        return "at last"

    world.models.on("take your time", slowly)
    await world.start(telegram_webhook_secret=SECRET, public_url=world.url)
    await until(lambda: telegram.webhook)
    said = await ann.says("take your time")
    await until(lambda: world.models.calls)
    assert [await telegram.deliver(said.raw) for _ in range(2)] == [200, 200]
    thought.set()
    assert (await ann.next_message()).text == "at last"

    forged = telegram.update(message=said.raw["message"])
    for status, request in [
        (401, {"json": forged}),
        (401, {"json": forged, "headers": {"X-Telegram-Bot-Api-Secret-Token": "guess"}}),
        (413, {"json": forged | {"padding": "x" * (1 << 20)}, "headers": SIGNED}),
        (400, {"content": b"{", "headers": SIGNED}),
    ]:
        assert (await world.http.post("/telegram/events", **request)).status_code == status
    await world.settle()
    assert (len(world.models.calls), ann.unread, telegram.count("getUpdates")) == (1, [], 0)


def never_load_aiogram():
    from gugabobo_telegram.connection import Connection

    Connection.client = lambda _self: asyncio.Future()


@pytest.mark.slow
async def test_the_webhook_stores_updates_before_aiogram_has_loaded(world):
    ann = world.telegram.person(1)
    await world.start(telegram_webhook_secret=SECRET, prelude=never_load_aiogram)
    await ann.says("early")
    assert not world.telegram.pending
    assert not world.telegram.requests
    await world.bot.kill()
    await world.start(installed=True)
    assert "early" in await ann.next_message()


async def test_with_no_secret_the_webhook_is_refused_and_the_bot_polls(world):
    telegram, ann = world.telegram, world.telegram.person(1)
    await world.start(
        telegram_companion_bot_url="off", telegram_community_group_url="https://t.me/us"
    )
    said = await ann.says("/fogmoe@GugaTestBot")
    buttons = (await ann.next_message()).buttons
    assert buttons["t.me/us"] == "https://t.me/us"
    assert len(buttons) == 3
    for command, count in (("/summary", 1), ("/developers", 2), ("/github", 4)):
        assert len((await ann.asks(command)).buttons) == count
    forged = telegram.update(message=said.raw["message"])
    for headers in ({}, {"X-Telegram-Bot-Api-Secret-Token": ""}):
        response = await world.http.post("/telegram/events", json=forged, headers=headers)
        assert response.status_code == 403

    await until(lambda: len(telegram.menus) == 3)
    assert telegram.menus[None] == telegram.menus["zh"] != telegram.menus["en"]
    for command in telegram.menus[None]:
        await world.owner().asks(f"/{command}")
    assert not world.models.calls, "the menu lists something that is not a command"
    assert TOKEN not in world.bot.output


@pytest.mark.slow
async def test_a_flooded_chat_waits_while_others_go_on(world):
    telegram, ann, bob = world.telegram, world.telegram.person(1), world.telegram.person(2)
    paragraphs = [letter * 4000 for letter in "abc"]
    world.models.on("at length", "\n\n".join(paragraphs))
    telegram.flood(ann, 2, after=1)
    telegram.flood(stuck := telegram.person(3), 1000)
    queue(world, stuck, "held back")
    await world.start()
    await ann.asks("at length")
    assert "hello" in await bob.asks("hello")
    await until(lambda: len(ann.messages) == 3)
    assert [message.text.strip() for message in ann.messages] == paragraphs
    assert not stuck.messages


@pytest.mark.slow
async def test_a_streamed_answer_that_meets_a_flood_ends_as_one_whole_message(world):
    telegram, ann = world.telegram, world.telegram.person(1)
    story = "Once upon a time, there was a penguin."
    world.models.on("a story", Reply(story, held_until=lambda: telegram.drafts.get(ann)))
    telegram.flood(ann, 1)
    await world.start()
    await ann.asks("a story")
    await world.settle()
    assert [message.text for message in ann.messages] == [story]
    assert telegram.drafts[ann]
    assert not telegram.previews


async def test_a_long_answer_with_code_across_the_limit_loses_nothing(world):
    ann = world.telegram.person(1)
    prose = "😀 a_b 1<2 " * 300
    code = "".join(f"x_{number} = a<b  # 😀\n" for number in range(180))
    world.models.on("show me", f"**Look:** {prose}\n\n```python\n{code}```")
    await world.start()
    await ann.asks("show me")
    await world.settle()
    assert " ".join(m.text for m in ann.messages).split() == f"Look: {prose}{code}".split()
    kinds = [[entity["type"] for entity in m.raw["entities"]] for m in ann.messages]
    assert kinds == [["bold", "pre"], ["pre"]]


async def test_a_topic_that_the_bot_opened_does_not_wake_it(world):
    telegram, ann = world.telegram, world.telegram.person(1)
    topic = telegram.topic(forum := telegram.group(-1001), "News")
    await world.start()
    await ann.says("just chatting", group=forum, topic=topic)
    answer = await ann.asks("and you?", group=forum, topic=topic, mention=True)
    assert "and you?" in answer
    assert answer.raw["message_thread_id"] == int(topic)
    await world.settle()
    assert (len(world.models.calls), forum.unread) == (1, [])


async def test_a_group_that_becomes_a_supergroup_keeps_its_memory_and_its_mail(world):
    telegram, ann = world.telegram, world.telegram.person(1)
    await world.start()
    for number, announced in ((1, True), (2, False)):
        group = telegram.group(-number)
        await ann.asks(f"the password is tuna{number}", group=group, mention=True)
        supergroup = await telegram.upgrade(group, -1000 - number, ann, announced=announced)
        for text in ("first", "second"):
            queue(world, group, text)
        await supergroup.message_with("second")
        await world.settle()
        assert [message.text for message in supergroup.messages] == ["first", "second"]
        await ann.asks("what was it?", group=supergroup, mention=True)
        assert f"tuna{number}" in world.models.calls[-1].text
        assert not world.rows(Message, Message.conversation_id == f"telegram:group:{group.id}")
    assert len(world.rows(JobRow, JobRow.kind == outbox.CHAT_MOVED.name)) == 2


async def test_nobody_waits_behind_an_odd_update_or_a_person_who_blocked_the_bot(world):
    telegram = world.telegram
    ann, bob, cat = (telegram.person(number) for number in (1, 2, 3))
    telegram.blocked_by.add(bob)
    await ann.says("", image=b"\xff\xd8\xff")
    await telegram.deliver(telegram.update(message={"message_id": "?", "chat": []}))
    await telegram.deliver(telegram.update(something_new={"id": 1}))
    await bob.says("goodbye")
    await world.start()
    assert "hello" in await cat.asks("hello")
    await ann.next_message()
    (refused,) = await until(lambda: world.rows(Delivery, Delivery.status == "failed"))
    assert (refused.chat_id, "blocked by the user" in refused.error) == (bob.id, True)


async def test_every_sample_update_passes_through(world):
    samples = json.loads(need_outside_data("telegram-updates.json").read_text("utf-8"))
    telegram, ann = world.telegram, world.telegram.person(1)
    for sample in samples.values():
        await telegram.deliver(sample | telegram.update())
    await world.start()
    assert "hello" in await ann.asks("hello")
    await until(lambda: not telegram.pending)
    await world.settle()
    assert "Traceback" not in world.bot.output
    assert "cannot be read" not in world.bot.output


async def test_poll_sends_only_when_asked_to(world):
    ann = world.telegram.person(1)
    world.configure(telegram_webhook_secret=SECRET)
    quiet = await world.spawn("telegram", "poll")
    await ann.says("anyone there?")
    await until(lambda: "is available" in quiet.output)
    await quiet.stop()
    assert not world.telegram.count("/send|/set")
    await world.spawn("telegram", "poll", "--send")
    assert "and now?" in await ann.asks("and now?")


async def test_mail_for_a_platform_that_is_not_set_up_expires(world):
    ann = world.telegram.person(1)
    old = [queue(world, ann, "old", platform="pigeon") for _ in range(2)]
    queue(world, ann, "late, but wanted")
    with world.db.transaction() as tx:
        tx.execute(update(JobRow).values(created_at=tx.now - timedelta(days=4)))
    recent = queue(world, ann, "recent", platform="pigeon")
    await world.start()
    assert (await ann.next_message()).text == "late, but wanted"
    await until(lambda: all(delivery(world, number).status == "failed" for number in old))
    assert delivery(world, recent).status == "queued"
