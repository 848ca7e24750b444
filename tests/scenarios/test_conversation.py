import base64
import json
import re
from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from gugabobo.chat.memory.tables import Message
from gugabobo.people.tables import BlockedGroup
from gugabobo.spend.tables import ModelCall
from tests.fakes.models import Reply
from tests.fakes.napcat import cq
from tests.fakes.transcription import FakeTranscription
from tests.waiting import until
from tests.world.people import hold, text

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(64))
TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d"


async def test_the_model_gets_what_was_said_shown_and_spoken(world, platform):
    await world.add(FakeTranscription())
    await world.start(chat_rate_per_minute=0, chat_document_max_chars=50, chat_max_chars=1000)
    mei, li, calls = platform.person(301, "Mei"), platform.person(302, "Li"), world.models.calls
    for words in ("建议我吃什么", "bugatti price?", "remember when we met?", "link me the docs"):
        assert (await mei.asks(words)).text == f"echo: {words}"
    assert len(re.findall(TIME, calls[-1].text)) == len(re.findall(TIME, calls[-1].prompt)) == 1
    assert calls[-1].body["messages"][:5] == calls[-2].body["messages"][:5]

    await mei.asks("what is this", image=PNG)
    picture = calls[-1].body["messages"][-1]["content"][1]["image_url"]["url"]
    assert picture == f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    assert "spoken words" in await mei.asks("", voice=b"spoken words")
    assert picture in json.dumps(calls[-1].body["messages"][-3])
    (listening,) = world.rows(ModelCall, ModelCall.model == "openai/whisper-1")
    assert listening.cost_usd == pytest.approx(2 * 0.0001)
    for encoding in ("utf-8-sig", "utf-16", "gbk"):
        await mei.asks("", document=("notes.txt", "第一行\r\n第二行\r完".encode(encoding)))
        assert '"第一行\\n第二行\\n完"' in calls[-1].prompt
    await mei.asks("", document=("short.md", "- 分支：`{branch}`".encode()))
    assert "分支" in calls[-1].prompt
    assert "50" in await mei.asks("", document=("long.txt", b"word " * 100 + b"ending"))
    assert "ending" not in calls[-1].prompt
    assert picture not in json.dumps(calls[-1].body)

    asked = len(calls)
    assert "photos.zip" in await mei.asks("", document=("photos.zip", bytes(range(256))))
    assert "fr.txt" in await mei.asks("", document=("fr.txt", "café, déjà".encode("latin-1")))
    assert "tw.txt" in await mei.asks("", document=("tw.txt", "下午三點開會".encode("big5")))
    assert "1 MB" in await mei.asks("", document=("huge.txt", b"a" * (2 << 20)))
    assert (await mei.asks("x" * 1001)).text == text("chat.too_long", most=1000)
    assert len(calls) == asked

    group = platform.group(-100900 if platform.name == "telegram" else 900)
    await mei.asks("", group=group, mention=True)
    assert calls[-1].prompt.endswith(f"Mei: {text('prompt.bare_call')}")
    await mei.asks("gugabobo is a penguin", group=group)
    assert calls[-1].prompt.endswith("Mei: gugabobo is a penguin")
    claim = await li.says("pandas can fly", group=group)
    await mei.asks("true?", group=group, mention=True, quote=claim)
    assert re.search('"Li".*"pandas can fly"]\nMei: true', calls[-1].prompt)


def pdf_of(*pages):
    writer = PdfWriter()
    for words in pages:
        page, drawing = writer.add_blank_page(300, 300), StreamObject()
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        page[NameObject("/Resources")] = pdf_object({"/Font": {"/F1": font}})
        drawing.set_data(f"BT /F1 12 Tf 10 200 Td ({words}) Tj ET".encode())
        page.replace_contents(drawing)
    writer.write(file := BytesIO())
    return file.getvalue()


def pdf_object(value):
    if isinstance(value, str):
        return NameObject(value)
    return DictionaryObject({NameObject(key): pdf_object(each) for key, each in value.items()})


async def test_in_a_group_one_quotes_a_picture_or_a_file_to_ask_about_it(world, platform):
    await world.start()
    mei, li, calls = platform.person(301, "Mei"), platform.person(302, "Li"), world.models.calls
    group = platform.group(-100900 if platform.name == "telegram" else 900)

    async def ask_about(**attached):
        posted = await li.says("", group=group, **attached)
        return await mei.asks("what is it?", group=group, mention=True, quote=posted)

    await ask_about(image=PNG)
    assert base64.b64encode(PNG).decode() in json.dumps(calls[-1].body["messages"][-1])
    await ask_about(document=("logo.svg", b"<svg>penguin</svg>"))
    assert re.search('"Li".*penguin.*\nMei: what', calls[-1].prompt)
    await ask_about(document=("plan.PDF", pdf_of("first page", "second page")))
    assert re.search("first page.*second page", calls[-1].prompt)
    scan = await ask_about(document=("scan.pdf", pdf_of("")))
    assert text("chat.no_text_in_file", name="scan.pdf") in scan


async def test_an_album_gets_one_answer_that_has_seen_all_of_it(world):
    mei, group = world.telegram.person(301), world.telegram.group(-100900)
    for where in (None, group):
        await mei.says("which is best?", group=where, mention=True, image=PNG, album="1")
        await mei.says("", group=where, image=PNG + b"2", album="1")
    await mei.says("", group=group, image=PNG + b"3", album="2")
    await world.start()
    for chat in (mei, group):
        await chat.next_message()
    await world.settle()
    assert [len(call.body["messages"][-1]["content"]) for call in world.models.calls] == [3, 3]


async def test_half_an_emoji_in_a_name_does_not_silence_a_group(world):
    await world.start()
    group = world.qq.group(900)
    event = world.qq.event(301, "Mei\ud83d", [cq.segment("text", text="gugabobo \ud83d")], group)
    headers = {"Authorization": f"Bearer {world.qq.token}"}
    await world.http.post("/onebot/v11/events", content=json.dumps(event), headers=headers)
    assert (await group.next_message()).text == "echo: Mei?: gugabobo ?"


async def test_a_failing_transcription_is_not_blamed_on_the_speaker(world):
    await world.add(FakeTranscription())
    await world.start(transcription_api_key="not-the-right-key")
    excuse = text("chat.transcription_failed")
    assert (await world.qq.person(301).asks("", voice=b"hello")).text == excuse
    told = await world.owner("qq").asks("", voice=b"hello")
    assert excuse in told and "openai/whisper-1" in told


async def test_what_the_model_cannot_do_gets_a_short_answer(world):
    await world.start(llm_vision=False)
    mei, owner = world.qq.person(301), world.owner("qq")
    assert (await mei.asks("", image=PNG)).text == text("chat.no_vision")
    assert (await mei.asks("", voice=b"hello")).text == text("chat.no_transcription")
    assert not world.models.calls

    world.models.on("forbidden topic", Reply("content filter", status=400))
    assert (await mei.asks("forbidden topic")).text == text("chat.no_model")
    await mei.asks("something else")
    assert not any(turn.text == "forbidden topic" for turn in world.models.calls[-1].turns)

    (world.home / ".env").write_text("GUGABOBO_LLM_TIMEOUT_SECONDS=0.5")
    world.models.on("trickle", Reply("too late", trickle=200))
    assert "0.5 s" in await owner.asks("trickle")


async def test_what_came_before_there_was_a_key_spoils_no_later_turn(world):
    key = world.env["GUGABOBO_MOONSHOT_API_KEY"]
    bot = await world.start(moonshot_api_key=None)
    mei, group = world.qq.person(301, "Mei"), world.qq.group(900)
    assert (await mei.asks("", image=PNG)).text == text("chat.no_model")
    for words in ("", "I like tea"):
        await mei.asks(words, group=group, mention=True)
    await world.settle()
    await bot.kill()
    await world.start(moonshot_api_key=key)
    assert (await mei.asks("hello")).text == "echo: hello"
    assert "hello" in await mei.asks("hello", group=group, mention=True)
    assert "Mei: I like tea" in world.models.calls[-1].text


async def test_a_file_that_finds_no_room_is_not_called_long(world):
    await world.start(chat_document_max_chars=50)
    mei = world.telegram.person(301)
    short = await mei.says("", document=("short.txt", b"a few words"))
    await mei.next_message()
    answer = await mei.asks("compare", document=("full.txt", b"x" * 50), quote=short)
    assert answer.text.startswith(text("chat.no_room_for_file", name="short.txt", most=50))


async def test_fragments_get_one_answer_and_commands_and_speakers_stay_apart(world):
    await world.start()
    mei, owner, group = world.qq.person(301, "Mei"), world.owner("qq"), world.qq.group(900)
    release = hold(world, "first")
    await mei.says("first", group=group, mention=True)
    await until(lambda: world.models.calls)
    pile = [(mei, "two"), (mei, "three"), (mei, "/whoami"), (mei, "four"), (owner, "five")]
    for speaker, words in pile:
        await speaker.says(words, group=group, mention=True)
    release.set()
    await world.settle()
    endings = [message.text.split()[-1] for message in group.messages]
    assert endings == ["first", "three", "会话：qq:group:900", "four", "five"]
    _, joint, guests, owners = world.models.calls
    assert joint.prompt.endswith("Mei: two\nMei: three")
    assert set(guests.tools) < set(owners.tools)


async def test_an_answer_streams_and_ends_as_one_message(world):
    await world.start()
    mei, release = world.telegram.person(401), hold(world, "story")
    # The pause before the tool's result leaves the first words on show.
    opening = Reply("Once upon a time", tools=[("read_agent_guidance", {"name": "soul.md"})])
    world.models.on(lambda call: call.turns[-1].role == "user", opening)
    await mei.says("story")
    await until(lambda: "Once upon a time" in world.telegram.drafts[mei])
    release.set()
    await world.settle()
    assert [message.text for message in mei.messages] == ["at last: story"]
    assert mei not in world.telegram.previews
    assert [call.output_tokens > 0 for call in world.rows(ModelCall)] == [True, True]


async def test_a_kill_during_ten_model_calls_loses_and_repeats_nothing(world):
    bot = await world.start()
    people, release = [world.qq.person(300 + n) for n in range(10)], hold(world, "question")
    said = [await person.says(f"question {person.id}") for person in people]
    await until(lambda: len(world.models.calls) == 10)
    said.append(await people[0].says("and a fragment"))
    await until(lambda: len(world.qq.typing) >= 10, "each of them to see typing")
    await bot.kill()
    release.set()
    await world.start()
    for person in people:
        await person.next_message()
    for message in said:
        await world.qq.deliver(message.raw)
    await world.settle()
    assert [len(person.messages) for person in people] == [1] * 10
    assert all(person.id in person.messages[0] for person in people[1:])
    assert any(call.prompt.endswith("question 300\nand a fragment") for call in world.models.calls)
    assert len(world.models.calls) == len(world.rows(Message)) == 20


async def test_a_group_keeps_its_history_and_its_block_when_it_becomes_a_supergroup(world):
    await world.start()
    mei, group = world.telegram.person(401), world.telegram.group(-900)
    await mei.asks("we meet on Friday", group=group, mention=True)
    await world.owner().asks("/access telegram:group:-800 blocked")
    blocked = await world.telegram.upgrade(world.telegram.group(-800), -100800, mei)
    await mei.says("let me in", group=blocked, mention=True)
    release = hold(world, "cake")
    await mei.says("bring cake", group=group, mention=True)
    await until(lambda: len(world.models.calls) == 2)
    supergroup = await world.telegram.upgrade(group, -100900, mei)
    await until(lambda: world.rows(Message)[0].conversation_id == "telegram:group:-100900")
    release.set()
    assert "cake" in await supergroup.next_message()
    await world.settle()
    assert [row.conversation_id for row in world.rows(Message)] == ["telegram:group:-100900"] * 4
    assert [row.chat_id for row in world.rows(BlockedGroup)] == ["-100800"]
    assert not blocked.messages


async def test_the_terminal_keeps_a_conversation_going(world):
    talk = await world.cli("chat", stdin="你好\r\n\n/whoami\nagain\n/exit\nunheard\n")
    assert re.fullmatch(r"echo: 你好\n.*cli:operator.*echo: again\n", talk.stdout, re.DOTALL)
    assert "你好" in world.models.calls[-1].text
    (soul := world.home / "soul.md").write_text("你是一只企鹅", "gbk")
    assert "UTF-8" in (await world.cli("chat", "你好")).stdout
    soul.unlink()
    soul.mkdir()
    assert "读不了 soul.md" in (await world.cli("chat", "你好")).stdout
    soul.rmdir()
    world.configure(moonshot_api_key=None)
    assert "GUGABOBO_MOONSHOT_API_KEY" in (await world.cli("chat", "你好")).stdout
