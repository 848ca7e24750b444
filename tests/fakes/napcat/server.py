"""NapCat: a QQ account behind OneBot v11, over HTTP or a reverse WebSocket."""

import asyncio
import hmac
import itertools
import json
import time
import zlib

import aiohttp
from aiohttp import web

from tests.fakes.chat import ChatPlatform, Message
from tests.fakes.napcat import cq
from tests.fakes.napcat.actions import Actions, Failed, Invalid
from tests.fakes.server import FakeServer


class FakeNapCat(Actions, ChatPlatform, FakeServer):
    name = "qq"
    token = "napcat-test-token-5d1e"
    self_id = "10000"

    def __init__(self):
        super().__init__()
        self.websocket = False
        """Set it before the bot starts. The HTTP server is then off, as in NapCat's own guides."""
        self.string_format = False
        self.online = True
        self.refuses_forwards = False
        self.gone = set()
        """Ids of groups that the bot has left, and of people whom it cannot reach."""
        self.timeouts = []
        """Each makes one send end in `Timeout: NTEvent`: delivered if True, and lost if False."""
        self.typing = []
        self.history, self.files, self.forwards = {}, {}, {}
        self._sequence = itertools.count(1)
        self._bot_url = self._socket = self._reader = None
        self.app.router.add_get("/download/{name}", self._download)
        self.app.router.add_route("*", "/{action}", self._http_action)

    def env(self):
        return {
            "GUGABOBO_NAPCAT_API_URL": self.url,
            "GUGABOBO_NAPCAT_ACCESS_TOKEN": self.token,
            "GUGABOBO_QQ_MEDIA_HOSTS": "127.0.0.1",
        }

    async def __aenter__(self):
        self._client = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        return await super().__aenter__()

    async def __aexit__(self, *failure):
        await self.disconnect()
        await self._client.close()
        await super().__aexit__(*failure)

    async def connect(self, url):
        self._bot_url = url
        await self.disconnect()
        if self.websocket:
            headers = {"Authorization": f"Bearer {self.token}", "X-Self-ID": self.self_id}
            headers["x-client-role"] = "Universal"
            self._socket = await self._client.ws_connect(f"{url}/onebot/v11/ws", headers=headers)
            self._reader = asyncio.create_task(self._answer_frames(self._socket))
            await self.report("meta_event", meta_event_type="lifecycle", sub_type="connect")

    async def disconnect(self):
        if self._socket:
            await self._socket.close()
            await asyncio.gather(self._reader, return_exceptions=True)
            self._socket = None

    async def log_out(self):
        self.online = False
        await self.report("notice", notice_type="bot_offline", tag="下线通知", message="登录失效")

    async def report(self, post_type, **fields):
        stamp = {"time": int(time.time()), "self_id": int(self.self_id), "post_type": post_type}
        return await self.deliver(stamp | fields)

    async def say(
        self, person, text, *, group=None, mention=False, quote=None, temp_from=None, **attached
    ):
        """Also takes `temp_from` (the group of a temporary session) and `forwarded`."""
        segments = [cq.segment("reply", id=quote.id)] if quote else []
        if mention:
            segments.append(cq.segment("at", qq=self.self_id))
        if attached.pop("forwarded", False):
            segments.append(self._forward(text))
        elif text:
            segments.append(cq.segment("text", text=f" {text}" if mention else text))
        segments += [self._attach(kind, what) for kind, what in attached.items() if what]
        event = self.event(person.id, person.name, segments, group)
        if temp_from:
            event |= {"sub_type": "group", "group_id": int(temp_from.id), "temp_source": 0}
        status = await self.deliver(event)
        assert status in (None, 200, 204), f"The bot answered an event with {status}"
        return Message(str(event["message_id"]), text, group or person, raw=event)

    def event(self, user_id, name, segments, group=None):
        sequence = next(self._sequence)
        message_id = zlib.crc32(f"message {sequence}".encode()) >> 1
        event = self.history[str(message_id)] = {
            "self_id": int(self.self_id),
            "user_id": int(user_id),
            "time": int(time.time()),
            "message_id": message_id,
            "real_seq": str(sequence),
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "sender": {"user_id": int(user_id), "nickname": name, "card": ""},
            "raw_message": cq.encode(segments),
            "message": cq.encode(segments) if self.string_format else segments,
            "message_format": "string" if self.string_format else "array",
            **({"group_id": int(group.id), "group_name": group.name} if group else {}),
        }
        return event

    async def deliver(self, event, *, signed=True):
        """Reports an event once, as NapCat never retries. Gives the HTTP status, if any."""
        body = json.dumps(event, ensure_ascii=False).encode()
        if self.websocket and signed:
            return await self._socket.send_str(body.decode())
        headers = {"Content-Type": "application/json", "x-self-id": self.self_id}
        if signed:
            headers["x-signature"] = "sha1=" + hmac.digest(self.token.encode(), body, "sha1").hex()
        url = f"{self._bot_url}/onebot/v11/events"
        async with self._client.post(url, data=body, headers=headers, chunked=True) as response:
            if b'"reply"' in (answer := await response.read()):
                self.violations.append(f"NapCat would send this response to QQ: {answer}")
            return response.status

    def link(self, name):
        return f"{self.url}/download/{name}?appid=1407&rkey=CAQSK"

    def _forward(self, text):
        self.forwards[forward_id := str(7_000_000 + len(self.forwards))] = [
            self.event("30303", "someone", [cq.segment("text", text=text)])
        ]
        return cq.segment("forward", id=forward_id)

    def _attach(self, kind, what):
        name, content = what if kind == "document" else (None, what)
        suffix = {"image": ".png", "voice": ".amr", "document": ""}[kind]
        self.files[key := f"{len(self.files):032X}{suffix}"] = content
        size = str(len(content))
        if kind == "image":
            return cq.segment("image", file=key, url=self.link(key), sub_type=0, file_size=size)
        if kind == "voice":
            return cq.segment("record", file=key, path=f"/app/.config/QQ/{key}", file_size=size)
        return cq.segment("file", file=name, file_id=key, file_size=size)

    async def _download(self, request):
        if "Authorization" in request.headers:
            self.violations.append("NapCat's token was sent to QQ's file server")
        content = self.files.get(request.match_info["name"])
        return web.Response(body=content, status=404 if content is None else 200)

    async def _http_action(self, request):
        if self.websocket:
            return web.Response(status=404)
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.query.get("access_token", bearer) != self.token:
            return web.json_response({"message": "token verify failed!"}, status=403)
        params = await request.json() if request.body_exists else dict(request.query)
        return web.json_response(self._run(request.match_info["action"], params, 0))

    async def _answer_frames(self, socket):
        async for frame in socket:
            call = frame.json()
            self.requests.append(f"WS /{call['action']}")
            answer = self._run(call["action"], call.get("params", {}), 1000)
            await socket.send_json(answer | {"echo": call.get("echo")})

    def _run(self, action, params, base):
        data, retcode, reason = None, 0, ""
        if not (handler := getattr(self, f"do_{action}", None)):
            retcode, reason = 1404 if base else 200, f"不支持的Api {action}"
        else:
            try:
                data = handler(params)
            except Invalid as error:
                self.violations.append(f"NapCat's {action}: {error}")
                retcode, reason = base + 400, str(error)
            except Failed as error:
                retcode, reason = base + 200, str(error)
        answer = {"status": "failed" if retcode else "ok", "retcode": retcode, "data": data}
        return answer | {"message": reason, "wording": reason, "stream": "normal-action"}
