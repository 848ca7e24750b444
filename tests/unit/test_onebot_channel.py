"""The adapter between a real HTTP server and the fake NapCat, with no core behind it."""

import asyncio
import socket
from types import SimpleNamespace

import aiohttp
import pytest
import uvicorn
from fastapi import FastAPI

from gugabobo.config.environment import parse
from gugabobo.errors import Later, Refusal
from gugabobo.messaging import Address, Document, Outbound, OutcomeUnknown, Quote, Undeliverable
from gugabobo.messaging.channel import load_channels
from gugabobo_onebot import create, media
from tests.fakes.napcat import FakeNapCat, cq
from tests.waiting import until

both_transports = pytest.mark.parametrize("link", ["http", "websocket"], indirect=True)


@pytest.fixture
async def link(request):
    async with FakeNapCat() as qq:
        qq.websocket = getattr(request, "param", None) == "websocket"
        env = qq.env() | {"GUGABOBO_NAPCAT_CHECK_SECONDS": "0.02", "GUGABOBO_LANGUAGE": "en"}
        listener = socket.create_server(("127.0.0.1", 0))
        env["GUGABOBO_API_PORT"] = str(listener.getsockname()[1])
        channel, inbox, app = create(parse(env)), asyncio.Queue(), FastAPI()
        app.include_router(channel.routes(inbox.put))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        serving = asyncio.create_task(server.serve([listener]))
        await qq.connect(url)

        async def hears(text, **how):
            await qq.person(20002, "阿明").says(text, **how)
            return await inbox.get()

        async def send(to, message):
            return [await channel.send(to, part) for part in await channel.split(to, message)]

        yield SimpleNamespace(
            env=env, qq=qq, channel=channel, inbox=inbox, url=url, hears=hears, send=send
        )
        await qq.disconnect()
        await channel.aclose()
        server.should_exit = True
        await serving
        assert not qq.violations


def test_without_a_token_there_is_no_channel():
    assert not load_channels(parse({}))


async def test_only_events_that_prove_the_token_are_taken(link):
    event = link.qq.event("20002", "阿明", [cq.segment("text", text="hi")])
    assert await link.qq.deliver(event, signed=False) == 401
    assert await link.qq.deliver(event | {"padding": "x" * (1 << 20)}) == 413
    assert await link.qq.deliver(event | {"message": [{"data": 1}]}) == 400
    assert await link.qq.deliver("text") == 400
    token, link.qq.token = link.qq.token, "an-old-token"
    assert await link.qq.deliver(event) == 401
    link.qq.websocket = True
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await link.qq.connect(link.url)
    assert link.inbox.empty()

    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as client:
        response = await client.post(f"{link.url}/onebot/v11/events", json=event)
    assert response.status == 204
    assert link.inbox.get_nowait().text == "hi"


@pytest.mark.parametrize("string_format", [False, True])
async def test_mentions_quotes_and_typed_codes_in_either_format(link, string_format):
    link.qq.string_format = string_format
    group = link.qq.group(30003)
    earlier = await link.qq.person(20009, "小红").says("a, [b] & c", group=group)
    await link.inbox.get()
    heard = await link.hears("[CQ:at,qq=all] hi", group=group, mention=True, quote=earlier)
    assert (heard.text, heard.mentioned, heard.user_name) == ("[CQ:at,qq=all] hi", True, "阿明")
    quote = await link.channel.read_quote(heard.address, heard.quote)
    assert (quote.author, quote.text) == ("小红", "a, [b] & c")
    assert not (await link.hears("[CQ:at,qq=10000]", group=group)).mentioned


async def test_a_quote_is_never_read_from_another_chat(link):
    private = await link.hears("a secret")
    [[ours]] = await link.send(private.address, Outbound(text="a private answer"))
    assert (await link.channel.read_quote(private.address, Quote(message_id=ours))).from_bot
    for chat_id, is_group in (("30003", True), ("20009", False)):
        elsewhere = Address(platform="qq", chat_id=chat_id, is_group=is_group)
        for message_id in (private.message_id, ours, "12345"):
            quote = await link.channel.read_quote(elsewhere, Quote(message_id=message_id))
            assert quote.text is None


async def test_a_colliding_message_id_is_a_new_event_and_our_own_words_are_none(link):
    first = await link.hears("one")
    await link.qq.deliver(link.qq.event(link.qq.self_id, "bot", [cq.segment("text", text="me")]))
    second = link.qq.event("20002", "阿明", [cq.segment("text", text="two")])
    await link.qq.deliver(second | {"message_id": int(first.message_id)})
    heard = await link.inbox.get()
    assert (heard.text, heard.written_at) == ("two", second["time"])
    assert heard.event_id != first.event_id


async def test_forwarded_words_are_an_attachment_and_not_the_senders_own(link):
    heard = await link.hears("同意合并", forwarded=True)
    assert (heard.text, heard.original) == ("", False)
    assert await link.channel.fetch(heard.attachments[0], 100) == "someone: 同意合并".encode()


@both_transports
async def test_attachments_are_fetched_within_bounds(link):
    for group in (None, link.qq.group(30003)):
        attached = {"image": b"picture", "voice": b"talking", "document": ("a.txt", b"writing")}
        heard = await link.hears("", group=group, **attached)
        fetched = [await link.channel.fetch(item, 100) for item in heard.attachments]
        assert fetched == [b"picture", b"talking", b"writing"]
    for item in heard.attachments:
        with pytest.raises(Refusal, match="too large"):
            await link.channel.fetch(item.model_copy(update={"size": None}), 6)


def test_the_default_hosts_cover_stickers_and_private_files_but_no_inner_address():
    hosts = parse({}).qq_media_hosts
    assert "gxh.vip.qq.com" in hosts
    private_file = "http://{}:80/asn.com/qqdownloadftnv5?ver=2&rkey=abc&isthumb=0"
    assert media.file_hosts(hosts, private_file.format("43.129.138.119")) == ["43.129.138.119"]
    for other in ("127.0.0.1", "192.168.1.5", "100.64.0.1", "[::1]", "example.org", ""):
        assert media.file_hosts(hosts, private_file.format(other)) == hosts


async def test_an_event_cannot_name_another_host_or_a_local_file(link, tmp_path):
    heard = await link.hears("", image=b"picture", voice=b"talking")
    image, voice = heard.attachments
    (local := tmp_path / "note.txt").write_text("ours")
    wrong = [(image, image.ref.replace("127.0.0.1", "localhost")), (image, local.as_uri())]
    for item, ref in (*wrong, (image, str(local)), (voice, str(local))):
        with pytest.raises(Refusal):
            await link.channel.fetch(item.model_copy(update={"ref": ref}), 100)
    assert not link.qq.requests
    link.qq.fail("download", status=302, headers={"Location": image.ref})
    with pytest.raises(Refusal, match="302"):
        await link.channel.fetch(image, 100)


@both_transports
async def test_a_long_group_answer_is_forwarded_or_else_sent_in_parts(link):
    group = link.qq.group(30003)
    where = (await link.hears("hi", group=group)).address
    answer = Outbound(text="很长的回答。" * 840, markdown=True)
    await link.send(where, answer)
    [folded] = group.messages
    assert folded.raw["forward"]
    assert folded.text == answer.text
    link.qq.refuses_forwards = True
    [message_ids] = await link.send(where, answer)
    assert message_ids == [message.id for message in group.messages[1:]]
    assert "".join(message.text for message in group.messages[1:]) == answer.text


@both_transports
async def test_sends_fail_by_what_the_caller_should_do(link):
    where, person = (await link.hears("hi")).address, link.qq.person(20002)
    await link.channel.show_progress(where, 1, "")
    assert link.qq.typing == ["20002"]
    await link.send(where, Outbound(text="see", document=Document(name="a.diff", text="+新")))
    assert person.messages[1].files == {"a.diff": "+新".encode()}
    link.qq.timeouts.append(True)
    with pytest.raises(OutcomeUnknown):
        await link.send(where, Outbound(text="x"))
    link.qq.gone.add("20002")
    with pytest.raises(Undeliverable, match="无法获取用户信息"):
        await link.send(where, Outbound(text="x"))
    link.qq.online = False
    with pytest.raises(Later, match="logged out"):
        await link.send(where, Outbound(text="x"))


async def test_a_dropped_answer_is_a_doubt_and_a_wrong_token_is_not(link):
    where = (await link.hears("hi")).address
    link.qq.fail("send_private_msg", drop="after")
    with pytest.raises(OutcomeUnknown):
        await link.send(where, Outbound(text="x"))
    assert len(link.qq.person(20002).messages) == 1
    link.qq.token = "changed"
    with pytest.raises(Later, match="NAPCAT_ACCESS_TOKEN"):
        await link.send(where, Outbound(text="x"))


@pytest.mark.parametrize("link", ["websocket"], indirect=True)
async def test_a_logout_or_a_lost_socket_is_a_problem_until_it_mends(link):
    await link.qq.log_out()
    assert "logged out" in await until(link.channel.problem)
    link.qq.online = True
    watching = asyncio.create_task(link.channel.receive(link.inbox.put))
    await until(lambda: not link.channel.problem())
    await link.qq.disconnect()
    assert "cannot be reached" in await until(link.channel.problem)
    [finding] = await link.channel.diagnose()
    assert not finding.ok
    assert "/onebot/v11/ws" in finding.remedy
    await link.qq.connect(link.url)
    await until(lambda: not link.channel.problem())
    in_another_process = create(parse(link.env))
    assert [finding.ok for finding in await in_another_process.diagnose()] == [True]
    await in_another_process.aclose()
    watching.cancel()
