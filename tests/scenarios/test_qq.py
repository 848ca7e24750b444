import pytest

from gugabobo.messaging.tables import Delivery, DeliveryStatus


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
