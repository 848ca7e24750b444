import json

import pytest

from gugabobo.messaging.tables import Delivery, DeliveryStatus
from tests.fakes.napcat import cq
from tests.world.people import text


@pytest.mark.parametrize("websocket", [False, True], ids=["http", "websocket"])
async def test_chatting_on_qq(world, websocket):
    qq = world.qq
    qq.websocket = websocket
    await world.start()
    ming, group = qq.person(20002, "阿明"), qq.group(30003)

    said = await ming.says("你好")
    assert "你好" in await ming.next_message()
    await qq.deliver(said.raw)
    assert await qq.deliver(said.raw | {"message_id": 7}, signed=False) == 401

    assert "悄悄问" in await ming.asks("悄悄问", temp_from=group)
    await ming.says("群里的闲聊", group=group)

    answer = await ming.asks("[CQ:at,qq=all]", group=group, mention=True)
    assert "[CQ:at,qq=all]" in answer
    assert [segment["type"] for segment in answer.raw["message"]] == ["reply", "text"]

    world.models.on(lambda call: "讲个故事" in call.prompt, "从前有座山。" * 840)
    await world.settle()  # no person can quote a message before its receipt is written down
    story = await ming.asks("讲个故事", group=group, quote=answer)
    assert story.raw["forward"]
    assert len(story.text) == 5040

    await world.settle()
    assert (len(ming.messages), len(group.messages), len(world.models.calls)) == (2, 2, 4)


@pytest.mark.parametrize("string_format", [False, True], ids=["array", "string"])
async def test_a_shared_card_is_read_as_someone_elses_words(world, string_format):
    qq, owner = world.qq, world.owner("qq")
    qq.string_format = string_format
    await world.start()

    async def shares(data):
        await qq.deliver(qq.event(owner.id, owner.name, [cq.segment("json", data=data)]))
        return (await owner.next_message()).text

    video = {"title": "哔哩哔哩", "desc": "企鹅, 走路", "qqdocurl": "https://b23.tv/a?b=1&c=2"}
    app = {"prompt": "[QQ小程序]企鹅", "meta": {"detail_1": video | {"host": {"uin": 1}}}}
    read = f"{text('prompt.not_original')} [card] 哔哩哔哩 | 企鹅, 走路 | https://b23.tv/a?b=1&c=2"
    assert await shares(json.dumps(app)) == f"echo: {read}"
    news = {"meta": {"news": {"title": "/whoami", "desc": 7, "jumpUrl": "https://example.org/n"}}}
    assert (await shares(json.dumps(news))).endswith("[card] /whoami | https://example.org/n")
    assert (await shares('{"prompt": "[位置]南极", "meta": []}')).endswith("[card] [位置]南极")
    for broken in ("{", "[]", "{}", "[" * 5000):
        assert await shares(broken) == text("chat.unreadable_kind")


async def test_a_send_that_qq_refuses_fails_once_with_its_reason_and_goes_nowhere_else(world):
    qq = world.qq
    await world.start()
    ming, left, home = qq.person(20002), qq.group(30003), qq.group(30004)
    qq.gone |= {left.id, ming.id}
    await ming.says("还在吗", group=left, mention=True)
    await ming.says("私聊", temp_from=home)
    await world.settle()

    failed = {row.chat_id: row for row in world.rows(Delivery)}
    assert {row.status for row in failed.values()} == {DeliveryStatus.FAILED}
    assert "移出该群" in failed[left.id].error
    assert qq.count("send_group_msg") == qq.count("send_private_msg") == 1
    assert not home.messages
