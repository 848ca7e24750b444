"""Sends one part. A private send never names a group, as NapCat would fall back to that group."""

import base64

from gugabobo.db import Json
from gugabobo.messaging import Address, OutcomeUnknown
from gugabobo_onebot.api import Api, Failed, Unreachable
from gugabobo_onebot.segments import write

NICKNAME = "咕嘎BoBo"


async def send(api: Api, to: Address, part: Json) -> list[str]:
    if "forward" in part:
        return await _forward(api, to, part["forward"])
    if document := part.get("document"):
        content = base64.b64encode(document["text"].encode()).decode()
        return await _call(
            api, to, "upload_{}_file", file=f"base64://{content}", name=document["name"]
        )
    quote = [write("reply", id=part["reply_to"])] if "reply_to" in part else []
    at = [write("at", qq=part["at"])] if "at" in part else []
    message = [*quote, *at, write("text", text=part["text"])]
    return await _call(api, to, "send_{}_msg", message=message)


async def _forward(api: Api, to: Address, texts: list[str]) -> list[str]:
    nodes = [write("node", nickname=NICKNAME, content=[write("text", text=t)]) for t in texts]
    try:
        return await _call(api, to, "send_{}_forward_msg", messages=nodes)
    except Failed:
        message_ids = await send(api, to, {"text": texts[0]})
    try:
        for text in texts[1:]:
            message_ids += await send(api, to, {"text": text})
    except Unreachable as error:
        raise OutcomeUnknown(f"only the start was sent: {error}") from None
    return message_ids


async def _call(api: Api, to: Address, action: str, **params: object) -> list[str]:
    kind, target = ("group", "group_id") if to.is_group else ("private", "user_id")
    if not to.chat_id.isdecimal():
        raise Failed(f"{to.chat_id} is not a QQ number")
    sent = await api.call(action.format(kind), **{target: int(to.chat_id)}, **params)
    return [str(sent["message_id"])] if "message_id" in sent else []
