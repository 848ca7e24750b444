"""NapCat's actions. Each `do_` method takes the call's parameters and gives its `data`."""

import base64

from tests.fakes.chat import Message
from tests.fakes.napcat import cq

MOST_CHARS = 4500
SEND_TIMEOUT = (
    "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg "
    "ListenerName:NodeIKernelMsgListener/onMsgInfoListUpdate EventRet:\n{}\n"
)


class Invalid(Exception):
    """The parameters do not fit the action's schema."""


class Failed(Exception):
    """The action ran and failed."""


def required(params, name):
    if params.get(name) is None:
        raise Invalid(f"{name} is required")
    return params[name]


class Actions:
    def do_get_status(self, _):
        return {"online": self.online, "good": True, "stat": {}}

    def do_get_login_info(self, _):
        return {"user_id": int(self.self_id), "nickname": "咕嘎BoBo"}

    def do_get_friend_list(self, _):
        friends = (c for c in self.chats.values() if not c.is_group and c.id not in self.gone)
        return [{"user_id": int(c.id), "nickname": c.name, "remark": ""} for c in friends]

    def do_set_input_status(self, params):
        required(params, "event_type")
        self.typing.append(self._chat(required(params, "user_id"), is_group=False).id)

    def do_get_msg(self, params):
        if not (event := self.history.get(str(required(params, "message_id")))):
            raise Failed("消息不存在")
        return event

    def do_get_forward_msg(self, params):
        if not (messages := self.forwards.get(required(params, "message_id"))):
            raise Failed("消息已过期或者为内层消息，无法获取转发消息")
        return {"messages": messages}

    def do_get_record(self, params):
        name = self._stored(required(params, "file"))
        found = {"file": f"/app/.config/QQ/Ptt/{name}", "file_name": name}
        if params.get("out_format"):
            found["base64"] = base64.b64encode(self.files[name]).decode()
        return found

    def do_get_private_file_url(self, params):
        return {"url": self.link(self._stored(required(params, "file_id")))}

    def do_get_group_file_url(self, params):
        self._chat(required(params, "group_id"), is_group=True)
        return self.do_get_private_file_url(params)

    def do_send_private_msg(self, params):
        return self._send(self._private(params), self._segments(params))

    def do_send_group_msg(self, params):
        return self._send(self._group(params), self._segments(params))

    def do_send_group_forward_msg(self, params):
        chat, nodes = self._group(params), required(params, "messages")
        if any(node["type"] != "node" for node in nodes):
            raise Failed("转发消息不能和普通消息混在一起发送")
        if self.refuses_forwards:
            raise Failed("发送转发消息（res_id：）失败")
        contents = [self._segments({"message": node["data"]["content"]}) for node in nodes]
        return self._send(chat, [item for content in contents for item in content], forward=True)

    def do_upload_private_file(self, params):
        return self._upload(self._private(params), params)

    def do_upload_group_file(self, params):
        return self._upload(self._group(params), params)

    def _stored(self, name):
        if name not in self.files:
            raise Failed("file not found")
        return name

    def _chat(self, chat_id, *, is_group):
        chat = self.chats.get(str(chat_id))
        if not chat or chat.is_group != is_group or chat.id in self.gone:
            raise Failed("发送失败，你已被移出该群" if is_group else "无法获取用户信息")
        return chat

    def _group(self, params):
        return self._chat(required(params, "group_id"), is_group=True)

    def _private(self, params):
        try:
            return self._chat(required(params, "user_id"), is_group=False)
        except Failed:
            if "group_id" in params:
                return self._group(params)
            raise

    def _segments(self, params):
        message = required(params, "message")
        if isinstance(message, str):
            literal = params.get("auto_escape")
            message = [cq.segment("text", text=message)] if literal else cq.decode(message)
        texts = [item["data"]["text"] for item in message if item["type"] == "text"]
        if not any(texts) or sum(map(len, texts)) > MOST_CHARS:
            raise Failed("消息体无法解析或过长")
        if any(item["type"] == "at" and item["data"]["qq"] == "all" for item in message):
            self.violations.append("The bot pinged a whole QQ group")
        return message

    def _send(self, chat, segments, *, forward=False, files=None):
        if not self.online:
            raise Failed("网络连接异常")
        delivered = self.timeouts.pop(0) if self.timeouts else None
        if delivered is not False:
            event = self.event(self.self_id, "咕嘎BoBo", segments, chat if chat.is_group else None)
            event |= {"post_type": "message_sent", "target_id": int(chat.id), "forward": forward}
            text = "".join(item["data"]["text"] for item in segments if item["type"] == "text")
            message = Message(str(event["message_id"]), text, chat, files=files or {}, raw=event)
            chat.messages.append(message)
        if delivered is not None:
            raise Failed(SEND_TIMEOUT)
        return {"message_id": event["message_id"]}

    def _upload(self, chat, params):
        scheme, _, content = required(params, "file").partition("://")
        if scheme != "base64":
            raise Failed("识别URL失败")
        self._send(chat, [], files={required(params, "name"): base64.b64decode(content)})
        return {"file_id": "uploaded"}
