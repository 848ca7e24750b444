"""What people do on Telegram, and how it reaches the bot."""

import asyncio
import itertools
import mimetypes
import re
import time

import aiohttp

from tests.fakes.chat import Message
from tests.fakes.telegram.api import BOT, TOKEN, BotApi, without_quote
from tests.fakes.telegram.rules import units

ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
INLINE_BOT = {"id": 140267078, "is_bot": True, "first_name": "GIF search", "username": "gif"}
_ENTITY = re.compile(r"(?<![\w/])(?:/\w+(?:@\w+)?|@\w{4,})", re.ASCII)


class FakeTelegram(BotApi):
    """Updates wait to be polled, unless there is a webhook."""

    name = "telegram"

    def __init__(self):
        super().__init__()
        self.secret = None
        """Stands for a webhook that the operator registered by hand, at the connected address."""
        self._bot_url = None
        self._update_ids = itertools.count(500_000)
        self._http = None
        self._retries = None

    def env(self):
        return {"GUGABOBO_TELEGRAM_BOT_TOKEN": TOKEN, "GUGABOBO_TELEGRAM_API_URL": self.url}

    async def connect(self, url):
        self._bot_url = url

    async def __aenter__(self):
        self._http = aiohttp.ClientSession()
        self._retries = asyncio.create_task(self._post_again())
        return await super().__aenter__()

    async def __aexit__(self, *failure):
        self._retries.cancel()
        self._end_poll()
        await self._http.close()
        await super().__aexit__(*failure)

    def update(self, **content):
        return {"update_id": next(self._update_ids), **content}

    async def deliver(self, update):
        """Offers an update, perhaps again. Gives the webhook's status, if one was posted to."""
        status = await self._post_update(update)
        if status is None or status >= 300:
            self.pending = sorted([*self.pending, update], key=lambda item: item["update_id"])
            self._end_poll()
        return status

    async def _post_update(self, update):
        if self.webhook:
            url, secret = self.webhook["url"], self.webhook.get("secret_token", "")
        else:
            url, secret = f"{self._bot_url}/telegram/events", self.secret
        if secret is None or not url.startswith("http://127.0.0.1:"):
            return None
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
        try:
            async with self._http.post(url, json=update, headers=headers) as response:
                await response.read()
                return response.status
        except aiohttp.ClientError:
            return None

    async def _post_again(self):
        while True:
            await asyncio.sleep(0.2)
            for update in list(self.pending):
                if await self._post_update(update) == 200 and update in self.pending:
                    self.pending.remove(update)

    async def say(self, person, text, *, group=None, mention=False, quote=None, **how):
        """Also `topic`, `album`, `links` (from words of the text to the address behind them), and
        `forwarded`, `edited`, `via_bot` or `anonymous` as True."""
        chat, sender = group or person, _user(person)
        text = f"@{BOT['username']} {text}".strip() if mention else text
        fields = self._media(*(how.pop(kind, None) for kind in ("image", "voice", "document")))
        fields |= _words(text, "caption" if fields else "text")
        for words, url in how.pop("links", {}).items():
            span = {"offset": units(text.partition(words)[0]), "length": units(words)}
            fields.setdefault("entities", []).append({"type": "text_link", "url": url, **span})
        if topic := how.pop("topic", None):
            fields["reply_to_message"] = self.topics[chat.id, topic]
        if album := how.pop("album", None):
            fields["media_group_id"] = album
        if quote:
            fields["reply_to_message"] = without_quote(self._known[chat.id, quote.id])
            if chat.is_group:
                fields["message_thread_id"] = int(quote.id)
        if how.pop("forwarded", False):
            origin = {"type": "hidden_user", "sender_user_name": "Someone", "date": 1_790_000_000}
            fields["forward_origin"] = origin
        if how.pop("via_bot", False):
            fields["via_bot"] = INLINE_BOT
        message = self._new_message(chat, sender, topic, **fields)
        if how.pop("anonymous", False):
            message |= {"from": ANONYMOUS, "sender_chat": message["chat"]}
        said = Message(str(message["message_id"]), text, chat)
        if how.pop("edited", False):
            return await self.edit(said, text)
        assert not how, f"Telegram has no {how}"
        said.raw = self.update(message=message)
        replied_to = message.get("reply_to_message", {}).get("from")
        if not (self.privacy_mode and group) or text.startswith("/") or replied_to == BOT:
            await self.deliver(said.raw)
        return said

    def _media(self, image, voice, document):
        if image is not None:
            small = self._store(b"thumbnail", width=90, height=60)
            return {"photo": [small, self._store(image, width=1280, height=853)]}
        if voice is not None:
            return {"voice": self._store(voice, duration=2, mime_type="audio/ogg")}
        if document is not None:
            name, content = document
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            return {"document": self._store(content, file_name=name, mime_type=kind)}
        return {}

    async def edit(self, said, text):
        """Its author changes a message."""
        message = self._known[said.chat.id, said.id] | _words(text, "text")
        update = self.update(edited_message=message | {"edit_date": int(time.time())})
        await self.deliver(update)
        return Message(said.id, text, said.chat, raw=update)

    async def press(self, person, message, label):
        self.unanswered_presses.add(press_id := f"press{next(self._update_ids)}")
        press = {
            "id": press_id,
            "from": _user(person),
            "chat_instance": message.chat.id,
            "message": message.raw,
            "data": message.buttons[label],
        }
        await self.deliver(update := self.update(callback_query=press))
        return Message(message.id, press["data"], message.chat, raw=update)

    def topic(self, group, name):
        """A forum topic that the bot opened. Gives its thread id."""
        opened = self._new_message(group, BOT, forum_topic_created={"name": name, "icon_color": 1})
        self.topics[group.id, thread := str(opened["message_id"])] = opened
        return thread

    async def upgrade(self, group, new_id, by, *, announced=True):
        """Gives the supergroup that the group became. Telegram announces it in both."""
        new = self.group(new_id, group.name)
        self.moved[group.id] = new.id
        if announced:
            last = self._new_message(group, _user(by), migrate_to_chat_id=int(new.id))
            first = self._new_message(new, _user(by), migrate_from_chat_id=int(group.id))
            for message in (last, first):
                await self.deliver(self.update(message=message))
        return new


def _user(person):
    return {"id": int(person.id), "is_bot": False, "first_name": person.name}


def _words(text, field):
    entities = [
        {
            "type": "mention" if found[0][0] == "@" else "bot_command",
            "offset": units(text[: found.start()]),
            "length": len(found[0]),
        }
        for found in _ENTITY.finditer(text)
    ]
    fields = {field: text, "entities" if field == "text" else "caption_entities": entities}
    return {name: value for name, value in fields.items() if value}
