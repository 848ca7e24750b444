"""The Bot API. A method is `_api_<name in lower case>`."""

import asyncio
import itertools
import json
import math
import re
import time
from collections import defaultdict
from contextlib import suppress

from aiohttp import web

from tests.fakes.chat import ChatPlatform, Message
from tests.fakes.server import FakeServer
from tests.fakes.telegram.rules import Refused, bad, checked_buttons, checked_text

TOKEN = "7000000001:AAtest-telegram-token-0123456789abcdef"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "咕嘎BoBo", "username": "GugaTestBot"}
LARGEST_DOWNLOAD = 20 << 20


class BotApi(ChatPlatform, FakeServer):
    def __init__(self):
        super().__init__()
        self.app.router.add_post("/bot{token}/{method}", self._serve)
        self.app.router.add_get("/file/bot{token}/files/{id}", self._download)
        self.pending = []
        """Updates that the bot has not confirmed."""
        self.webhook = None
        """What was given to `setWebhook`."""
        self.privacy_mode = False
        self.blocked_by = set()
        self.moved = {}
        self.topics = {}
        """From a chat's id and a thread's id to the message that opened the topic."""
        self.files = {}
        self.menus = {}
        self.typing = []
        """The chat of each `sendChatAction`."""
        self.drafts = defaultdict(list)
        """Every preview that a chat was shown."""
        self.previews = {}
        """The preview that a chat shows now."""
        self.unanswered_presses = set()
        self._floods = {}
        self._message_ids = defaultdict(lambda: itertools.count(1))
        self._known = {}
        self._poll = None

    def flood(self, chat, seconds, after=0):
        """Lets `after` messages into the chat, then refuses all for `seconds`."""
        self._floods[chat] = {"after": after, "seconds": seconds, "until": None}

    async def _serve(self, request):
        try:
            if request.match_info["token"] != TOKEN:
                raise Refused(401, "Unauthorized")
            if not (method := getattr(self, f"_api_{request.match_info['method'].lower()}", None)):
                raise Refused(404, "Not Found")
            result = method(dict(await request.post()))
            if asyncio.iscoroutine(result):
                result = await result
        except Refused as refusal:
            return web.json_response(refusal.body, status=refusal.status)
        return web.json_response({"ok": True, "result": result})

    async def _download(self, request):
        if request.match_info["token"] != TOKEN or request.match_info["id"] not in self.files:
            raise web.HTTPNotFound
        return web.Response(body=self.files[request.match_info["id"]])

    def _new_message(self, chat, sender, thread=None, **fields):
        if not chat.is_group:
            described = {"type": "private", "first_name": chat.name}
        else:
            kind = "supergroup" if chat.id.startswith("-100") else "group"
            described = {"type": kind, "title": chat.name}
        message = {
            "message_id": next(self._message_ids[chat.id]),
            "date": int(time.time()),
            "chat": {"id": int(chat.id) if chat.id[0] != "@" else -1009000, **described},
            "from": sender,
            **fields,
        }
        if thread:
            message |= {"message_thread_id": int(thread), "is_topic_message": True}
        self._known[chat.id, str(message["message_id"])] = message
        return message

    def _chat(self, given):
        chat_id = given.get("chat_id")
        if new := self.moved.get(chat_id):
            raise bad("group chat was upgraded to a supergroup chat", migrate_to_chat_id=int(new))
        if (chat := self.chats.get(chat_id)) is None:
            raise bad("chat not found")
        if chat in self.blocked_by:
            cause = "kicked from the supergroup chat" if chat.is_group else "blocked by the user"
            raise Refused(403, f"Forbidden: bot was {cause}")
        if (thread := given.get("message_thread_id")) and (chat.id, thread) not in self.topics:
            raise bad("message thread not found")
        return chat

    def _pace(self, chat):
        if not (flood := self._floods.get(chat)):
            return
        flood["after"] -= 1
        if flood["after"] >= 0:
            return
        now, warned = time.monotonic(), flood["until"] is not None
        flood["until"] = flood["until"] or now + flood["seconds"]
        if (left := flood["until"] - now) > 0:
            if warned and left > 0.05:
                self.violations.append(f"sent to {chat.name} {left:.1f} s before retry_after")
            wait = math.ceil(round(left, 3))
            raise Refused(429, f"Too Many Requests: retry after {wait}", retry_after=wait)

    def _post(self, given, text, files, fields):
        chat, buttons = self._chat(given), checked_buttons(given.get("reply_markup"))
        if "parse_mode" in given:
            self.violations.append("markup was sent, which this fake cannot check")
        if quote := json.loads(given.get("reply_parameters", "{}")):
            if quoted := self._known.get((chat.id, str(quote["message_id"]))):
                fields["reply_to_message"] = without_quote(quoted)
            elif not quote.get("allow_sending_without_reply"):
                raise bad("message to be replied not found")
        self._pace(chat)
        raw = self._new_message(chat, BOT, given.get("message_thread_id"), **fields)
        self.previews.pop(chat, None)
        chat.messages.append(Message(str(raw["message_id"]), text, chat, buttons, files, raw))
        return raw

    def _api_sendmessage(self, given):
        text = given.get("text", "")
        entities = checked_text(text, json.loads(given.get("entities", "[]")))
        return self._post(given, text, {}, {"text": text, "entities": entities})

    def _api_senddocument(self, given):
        upload = given[given["document"].removeprefix("attach://")]
        with upload.file:
            content = upload.file.read()
        if not content:
            raise bad("file must be non-empty")
        document = self._store(content, file_name=upload.filename)
        return self._post(given, "", {upload.filename: content}, {"document": document})

    def _edit(self, given, text=None):
        chat = self._chat(given)
        message = next((m for m in chat.messages if m.id == given["message_id"]), None)
        if message is None:
            raise bad("message to edit not found")
        changed = text or message.text, checked_buttons(given.get("reply_markup"))
        if changed == (message.text, message.buttons):
            raise bad("message is not modified")
        self._pace(chat)
        message.text, message.buttons = changed
        message.raw |= {"text": message.text, "edit_date": int(time.time())}
        return message.raw

    def _api_editmessagetext(self, given):
        checked_text(given.get("text", ""), json.loads(given.get("entities", "[]")))
        return self._edit(given, given["text"])

    def _api_editmessagereplymarkup(self, given):
        return self._edit(given)

    def _api_sendchataction(self, given):
        self.typing.append(self._chat(given))
        return True

    def _api_sendmessagedraft(self, given):
        if (chat := self._chat(given)).is_group or not int(given.get("draft_id", 0)):
            raise bad("TEXTDRAFT_PEER_INVALID")
        if text := given.get("text", ""):
            checked_text(text, json.loads(given.get("entities", "[]")))
        self.drafts[chat].append(text)
        self.previews[chat] = text
        return True

    def _api_answercallbackquery(self, given):
        if given["callback_query_id"] not in self.unanswered_presses:
            raise bad("query is too old and response timeout expired or query ID is invalid")
        self.unanswered_presses.remove(given["callback_query_id"])
        return True

    def _store(self, content, **fields):
        self.files[file_id := f"file{len(self.files)}"] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content), **fields}

    def _api_getfile(self, given):
        if (content := self.files.get(file_id := given.get("file_id"))) is None:
            raise bad("invalid file_id")
        if len(content) > LARGEST_DOWNLOAD:
            raise bad("file is too big")
        ids = {"file_id": file_id, "file_unique_id": file_id}
        return ids | {"file_size": len(content), "file_path": f"files/{file_id}"}

    def _api_getme(self, _given):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy_mode}

    def _api_setmycommands(self, given):
        menu = {item["command"]: item["description"] for item in json.loads(given["commands"])}
        for name, description in menu.items():
            if not (re.fullmatch("[a-z0-9_]{1,32}", name) and 0 < len(description) <= 256):
                raise bad("BOT_COMMAND_INVALID")
        self.menus[given.get("language_code")] = menu
        return True

    def _api_setwebhook(self, given):
        if not re.fullmatch("[A-Za-z0-9_-]{0,256}", given.get("secret_token", "")):
            raise bad("secret token contains unallowed characters")
        # Loopback stands in for HTTPS.
        if not given["url"].startswith(("https://", "http://127.0.0.1:")):
            raise bad("bad webhook: An HTTPS URL must be provided for webhook")
        self.webhook = given
        self._end_poll("terminated by setWebhook request")
        return True

    def _api_deletewebhook(self, given):
        self.webhook = None
        if given.get("drop_pending_updates") == "true":
            self.pending.clear()
        return True

    def _api_getwebhookinfo(self, _given):
        url = self.webhook["url"] if self.webhook else ""
        waiting = len(self.pending)
        return {"url": url, "has_custom_certificate": False, "pending_update_count": waiting}

    def _end_poll(self, conflict=None):
        if self._poll and not self._poll.done():
            self._poll.set_result(conflict)

    async def _api_getupdates(self, given):
        if self.webhook:
            raise Refused(409, "Conflict: can't use getUpdates method while webhook is active")
        self._end_poll("terminated by other getUpdates request")
        self.pending = [u for u in self.pending if u["update_id"] >= int(given.get("offset", 0))]
        if not self.pending:
            self._poll = asyncio.get_running_loop().create_future()
            with suppress(TimeoutError):
                if conflict := await asyncio.wait_for(self._poll, int(given.get("timeout", 0))):
                    raise Refused(409, f"Conflict: {conflict}")
        return self.pending[: int(given.get("limit", 100))]


def without_quote(message):
    return {name: value for name, value in message.items() if name != "reply_to_message"}
