"""The adapter against the fake Bot API, with a list for a core."""

import asyncio
import traceback
from contextlib import AsyncExitStack

import pytest

from gugabobo.config.environment import parse
from gugabobo.errors import Later, Refusal
from gugabobo.messaging import Address, Document, Outbound, OutcomeUnknown, Undeliverable
from gugabobo_telegram import create
from gugabobo_telegram.reading import Reader
from gugabobo_telegram.wire import Update
from tests.fakes.telegram import TOKEN, FakeTelegram
from tests.fakes.telegram.rules import Refused
from tests.waiting import until


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake
    assert not fake.violations


@pytest.fixture
async def connect(telegram):
    """Makes a channel. Given a sink, it also receives."""
    async with AsyncExitStack() as stack:

        def make(sink=None, **settings):
            given = {f"GUGABOBO_{name.upper()}": value for name, value in settings.items()}
            channel = create(parse(telegram.env() | {"GUGABOBO_LANGUAGE": "en"} | given))
            stack.push_async_callback(channel.aclose)
            if sink:
                stack.callback(asyncio.create_task(channel.receive(sink)).cancel)
            return channel

        yield make


@pytest.fixture
async def hear(connect):
    """Gives the event that an action leads to."""
    events = asyncio.Queue()

    async def heard(action):
        await action
        return await asyncio.wait_for(events.get(), 60)

    heard.channel = connect(events.put)
    return heard


def at(chat, thread=None):
    return Address(platform="telegram", chat_id=chat.id, is_group=chat.is_group, thread_id=thread)


async def send(channel, to, text, **more):
    parts = await channel.split(to, Outbound(text=text, **more))
    return [message_id for part in parts for message_id in await channel.send(to, part)]


async def test_only_a_senders_own_unedited_words_are_original(telegram, hear):
    ann, group = telegram.person(1), telegram.group(-1001)
    assert (await hear(ann.says("同意合并", group=group))).original
    for how in ("forwarded", "edited", "via_bot", "anonymous"):
        event = await hear(ann.says("同意合并", group=group, **{how: True}))
        assert (event.text, event.original) == ("同意合并", False), how
    assert event.user_id == group.id


def test_the_address_behind_linked_words_is_read():
    link = {"type": "text_link", "offset": 5, "length": 4, "url": "https://example.org/a"}
    bold = {"type": "bold", "offset": 0, "length": 4}
    post = {"message_id": 1, "chat": {"id": 1, "type": "private"}, "from": {"id": 1}}
    photo = post | {"caption": "from here", "caption_entities": [link]}
    message = post | {"text": "read this", "entities": [bold, link], "reply_to_message": photo}
    event = Reader("9", "bobo_bot", ()).read(Update(update_id=1, message=message))
    assert (event.text, event.hidden_links) == ("read this", ("https://example.org/a",))
    assert event.quote.text == "from here\nhttps://example.org/a"


async def test_an_edit_of_an_old_message_is_not_answered_again(telegram, hear):
    ann = telegram.person(1)
    old = await ann.says("yesterday")
    assert (await hear(asyncio.sleep(0))).written_at == old.raw["message"]["date"]
    old.raw["message"]["date"] -= 86400
    await telegram.edit(old, "yesterday, mended")
    assert (await hear(ann.says("today"))).text == "today"


async def test_the_bot_knows_when_a_group_calls_it(telegram, hear):
    ann, group = telegram.person(1), telegram.group(-1001)
    await ann.says("/help@OtherBot", group=group)
    for said, text, mentioned in [
        ("/merge@gugatestbot 15", "/merge 15", True),
        ("/help", "/help", True),
        ("/merge", "/merge", False),
        ("😀你好@GugaTestBot 在吗", "😀你好在吗", True),
        ("@GugaTestBot", "", True),
        ("ask @GugaTestBot2", "ask @GugaTestBot2", False),
        ("me@GugaTestBot.org", "me@GugaTestBot.org", False),
    ]:
        event = await hear(ann.says(said, group=group))
        assert (event.text, event.mentioned) == (text, mentioned)


async def test_a_reply_in_a_plain_group_is_not_a_topic(telegram, hear):
    ann, group = telegram.person(1), telegram.group(-1001)
    await send(hear.channel, at(group), "a question")
    event = await hear(ann.says("an answer", group=group, quote=group.messages[0]))
    assert event.address.thread_id is None
    assert (event.quote.text, event.quote.from_bot) == ("a question", True)


async def test_an_update_is_confirmed_only_once_it_is_stored(telegram, connect):
    offered = []

    async def sink(event):
        offered.append(event.text)
        if offered == ["one", "two"]:
            raise OSError("the disk is full")

    for text in ("one", "two", "three"):
        await telegram.person(1).says(text)
    connect(sink)
    await until(lambda: not telegram.pending)
    assert offered == ["one", "two", "two", "three"]


async def test_files_are_fetched_within_a_limit(telegram, hear):
    ann, photo = telegram.person(1), b"\xff\xd8" * 2000
    (attachment,) = (await hear(ann.says("", image=photo))).attachments
    assert await hear.channel.fetch(attachment, len(photo)) == photo
    for claimed in (attachment, attachment.model_copy(update={"size": None})):
        with pytest.raises(Refusal, match="too large"):
            await hear.channel.fetch(claimed, len(photo) - 1)


async def test_a_card_with_a_document_is_sent_and_amended(telegram, connect):
    ann, channel = telegram.person(1), connect()
    diff, buttons = Document(name="改动.diff", text="+新"), [{"label": "Yes", "data": "/yes"}]
    card, _ = await send(channel, at(ann), "**a_b** <i>", buttons=buttons, document=diff)
    assert (ann.messages[0].text, ann.messages[0].buttons) == ("**a_b** <i>", {"Yes": "/yes"})
    assert ann.messages[1].files == {"改动.diff": "+新".encode()}
    for _ in range(2):
        await channel.edit(at(ann), card, Outbound(text="decided"))
    assert (ann.messages[0].text, ann.messages[0].buttons) == ("decided", {})


async def test_an_answer_outlives_its_quote_its_topic_and_a_bad_link(telegram, connect):
    group, channel = telegram.group(-1001), connect()
    await send(channel, at(group), "quoting", reply_to="999")
    await send(channel, at(group, "999"), "in a topic")
    await send(channel, at(group), "[here](http://nowhere)", markdown=True)
    assert [message.text for message in group.messages] == ["quoting", "in a topic", "here"]


async def test_a_slow_draft_does_not_outlive_the_answer(telegram, connect):
    ann, channel = telegram.person(1), connect()
    telegram.fail("sendMessageDraft", stall=0.2)
    showing = asyncio.create_task(channel.show_progress(at(ann), 1, "**Hal"))
    await until(lambda: telegram.count("sendMessageDraft"))
    showing.cancel()
    await send(channel, at(ann), "Half and whole")
    assert telegram.drafts[ann]
    assert not telegram.previews


async def test_drafts_pause_when_asked_to_and_the_answer_still_goes(telegram, connect):
    ann, channel = telegram.person(1), connect()
    flood = Refused(429, "Too Many Requests: retry after 600", retry_after=600)
    telegram.fail("sendMessageDraft", status=429, json=flood.body)
    for text in ("so", "so far"):
        await channel.show_progress(at(ann), 1, text)
    await send(channel, at(ann), "so far, so good")
    assert (telegram.count("sendMessageDraft"), len(ann.messages)) == (1, 1)


async def test_a_server_without_drafts_gets_typing(telegram, connect):
    ann, channel = telegram.person(1), connect()
    missing = {"ok": False, "error_code": 404, "description": "Not Found: method not found"}
    telegram.fail("sendMessageDraft", status=404, json=missing)
    for text in ("so", "so far"):
        await channel.show_progress(at(ann), 1, text)
    assert (channel.streams(at(ann)), telegram.typing) == (False, [ann])


async def test_failures_say_what_to_do_and_never_show_the_token(telegram, connect):
    ann, channel = telegram.person(1), connect()

    async def fails(kind, channel):
        with pytest.raises(kind) as caught:
            await send(channel, at(ann), "hello")
        assert TOKEN.partition(":")[2] not in "".join(traceback.format_exception(caught.value))

    telegram.fail("sendMessage", drop="after")
    await fails(OutcomeUnknown, channel)
    telegram.fail("sendMessage", status=502, body=f"no route for /bot{TOKEN}".encode())
    await fails(OutcomeUnknown, channel)
    telegram.blocked_by.add(ann)
    await fails(Undeliverable, channel)
    async with FakeTelegram() as stopped:
        pass
    await fails(Later, connect(telegram_api_url=stopped.url))
    await fails(Later, connect(telegram_proxy=stopped.url))


async def test_calls_go_through_the_proxy(telegram, connect):
    asked = []

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
        far = await asyncio.open_connection("127.0.0.1", telegram.url.rpartition(":")[2])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far[1]), pipe(far[0], writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        channel = connect(telegram_proxy=f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        await send(channel, at(ann := telegram.person(1)), "hello")
        await channel.aclose()
    assert (asked, ann.messages[0].text) == ([telegram.url.removeprefix("http://")], "hello")


async def test_a_webhook_is_removed_only_on_request(telegram, connect):
    telegram.webhook = {"url": "https://elsewhere.example/telegram/events"}
    events = asyncio.Queue()
    assert "REMOVE_WEBHOOK" in await until(connect(events.put).problem)
    await telegram.person(1).says("waiting")
    assert telegram.webhook
    connect(events.put, telegram_remove_webhook="true")
    assert (await asyncio.wait_for(events.get(), 60)).text == "waiting"


async def test_a_second_poller_is_reported(connect):
    first, second = (connect(asyncio.Queue().put) for _ in range(2))
    assert "same token" in await until(lambda: first.problem() or second.problem())


async def test_diagnosis_names_a_remedy_and_changes_nothing(telegram, connect):
    async def remedies(**settings):
        return " ".join(finding.remedy for finding in await connect(**settings).diagnose())

    assert not (await remedies()).strip()
    assert "BotFather" in await remedies(telegram_bot_token="1:wrong")
    assert "BotFather" in await remedies(telegram_bot_token="not a token")
    assert "numeric" in await remedies(owner_telegram_ids="@ann")
    assert "PUBLIC_URL" in await remedies(telegram_webhook_secret="a-secret")
    telegram.privacy_mode, telegram.webhook = True, {"url": "https://elsewhere.example"}
    assert "/setprivacy" in (both := await remedies()) and "REMOVE_WEBHOOK" in both
    assert telegram.count("/(getMe|getWebhookInfo)$") == len(telegram.requests)


async def test_diagnosis_fails_a_webhook_that_telegram_would_refuse(connect, monkeypatch):
    async def finding(url):
        return (await connect(telegram_webhook_secret="s", public_url=url).diagnose())[-1]

    self_hosted = await finding("http://bot.example.invalid")
    assert self_hosted.ok and "--local" in self_hosted.remedy
    monkeypatch.setattr("gugabobo_telegram.diagnosis.TELEGRAMS_HOST", "127.0.0.1")
    for url in ("https://bot.example.invalid", "https://bot.example.invalid:8443/bot"):
        assert (await finding(url)).ok, url
    hosts = ("bot.example.invalid:8765", "bot.example.invalid:port", "localhost", "127.0.0.1")
    for url in ("http://bot.example.invalid", *(f"https://{host}" for host in hosts)):
        assert not (found := await finding(url)).ok and "PUBLIC_URL" in found.remedy, url


async def test_a_press_is_answered_and_names_its_message(telegram, hear):
    ann = telegram.person(1)
    await send(hear.channel, at(ann), "Merge?", buttons=[{"label": "Yes", "data": "/merge 3"}])
    event = await hear(ann.presses(card := ann.messages[0], "Yes"))
    assert (event.text, event.quote.message_id) == ("/merge 3", card.id)
    await until(lambda: not telegram.unanswered_presses)


@pytest.mark.parametrize("typo", [{"telegram_bot_token": "no-colon"}, {"telegram_proxy": "1080"}])
async def test_messages_wait_for_a_mistyped_setting_to_be_mended(telegram, connect, typo):
    channel, to = connect(**typo), at(telegram.person(1))
    (name,) = typo
    with pytest.raises(Later, match=name.upper()):
        await send(channel, to, "hello")
    with pytest.raises(Later, match=name.upper()):
        await channel.send(to, {"text": "hello", "entities": []})


async def test_a_problem_names_its_own_cause(telegram, connect, monkeypatch):
    monkeypatch.setattr("gugabobo_telegram.diagnosis.PATIENCE_SECONDS", 0.05)
    telegram.fail("getMe", stall=0.3)
    assert (await connect().diagnose())[0].text == "Telegram cannot be reached: timeout"

    async def sink(_event):
        raise OSError("the disk is full")

    await telegram.person(1).says("hello")
    assert (
        await until(connect(sink).problem) == "A Telegram update was not stored: the disk is full"
    )
