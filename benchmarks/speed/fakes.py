"""The model, NapCat and Telegram. They share the cores with the bots, so unlike the tests' fakes
they check and keep next to nothing, and nobody polls them."""

import asyncio
import itertools
import json
import time
from collections import defaultdict
from contextlib import suppress

import aiohttp
from aiohttp import web

from benchmarks.speed.talk import sentence
from tests.fakes.models import Reply, completions
from tests.fakes.models.script import Call
from tests.fakes.server import FakeServer

MARK = "答曰"
"""An answer without it did not come from the model."""
TOKEN = "123456:benchmark-token-0b7e"
SELF_ID = 10_000
_ids = itertools.count(1)


class Model(FakeServer):
    def __init__(self):
        super().__init__()
        self.delay = 0
        self.calls = 0
        self.messages = 0
        """How many the latest request carried."""
        self.app.router.add_post("/v1/chat/completions", self._complete)

    async def _complete(self, request):
        body = await request.json()
        self.calls, self.messages = self.calls + 1, len(body["messages"])
        call = Call(body["model"], "", [], [], body)
        reply = Reply(MARK + sentence(), tokens=(len(await request.read()) // 4, 30))
        await asyncio.sleep(self.delay)
        if not body.get("stream"):
            return web.json_response(completions.whole(call, reply))
        events = (data for _, data in completions.events(call, reply))
        lines = (f"data: {x if isinstance(x, str) else json.dumps(x)}\n\n" for x in events)
        return web.Response(text="".join(lines), content_type="text/event-stream")


class Platform(FakeServer):
    def __init__(self):
        super().__init__()
        self.inboxes = defaultdict(asyncio.Queue)
        """What the bot has sent, by chat."""
        self.connected = asyncio.Event()


class OneBot(Platform):
    """Dials a bot that listens, and listens for one that dials."""

    def __init__(self):
        super().__init__()
        self.app.router.add_get("/", self._answer)

    async def _answer(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await self._serve(socket)
        return socket

    async def dial(self, url):
        headers = {"Authorization": f"Bearer {TOKEN}", "X-Self-ID": str(SELF_ID)}
        headers["X-Client-Role"] = "Universal"
        async with aiohttp.ClientSession(headers=headers) as session:
            while True:
                with suppress(aiohttp.ClientError):
                    return await self._serve(await session.ws_connect(url))
                await asyncio.sleep(0.02)

    async def _serve(self, socket):
        self._socket = socket
        self.connected.set()
        async for frame in socket:
            call = frame.json()
            if call["action"].startswith("send_"):
                params = call["params"]
                chat = int(params.get("group_id") or params["user_id"])
                self.inboxes[chat].put_nowait(str(params["message"]))
            data = {"message_id": next(_ids), "user_id": SELF_ID, "nickname": "bot", "online": True}
            answer = {"status": "ok", "retcode": 0, "data": data, "echo": call["echo"]}
            with suppress(ConnectionError):
                await socket.send_json(answer)

    @staticmethod
    def event(user, text, group=None):
        mention = [{"type": "at", "data": {"qq": str(SELF_ID)}}] if group else []
        return {
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "self_id": SELF_ID,
            "user_id": user,
            "time": int(time.time()),
            "message_id": next(_ids),
            "sender": {"user_id": user, "nickname": f"user{user}", "card": ""},
            "raw_message": text,
            "message": [*mention, {"type": "text", "data": {"text": text}}],
            **({"group_id": group} if group else {}),
        }

    async def say(self, user, text, group=None):
        await self._socket.send_json(self.event(user, text, group))


class Telegram(Platform):
    def __init__(self):
        super().__init__()
        self._updates = []
        self._news = asyncio.Event()
        self.app.router.add_post("/{token}/{method}", self._call)

    async def _call(self, request):
        form, result = await request.post(), True
        match request.match_info["method"]:
            case "getMe":
                result = {"id": 123456, "is_bot": True, "first_name": "b", "username": "the_bot"}
            case "getUpdates":
                result = await self._poll(int(form.get("offset", 0)), int(form.get("timeout", 0)))
            case "sendMessage":
                self.inboxes[abs(int(form["chat_id"]))].put_nowait(form["text"])
                result = {"message_id": next(_ids)}
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, offset, seconds):
        self.connected.set()
        self._updates = [update for update in self._updates if update["update_id"] >= offset]
        if not self._updates:
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        return self._updates[:100]

    async def say(self, user, text, group=None):
        message = {
            "message_id": next(_ids),
            "date": int(time.time()),
            "from": {"id": user, "is_bot": False, "first_name": f"user{user}"},
            "chat": {"id": -group, "type": "group"} if group else {"id": user, "type": "private"},
            "text": f"@the_bot {text}" if group else text,
        }
        self._updates.append({"update_id": next(_ids), "message": message})
        self._news.set()
