"""The `Channel` for QQ."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import aiohttp
from yarl import URL

from gugabobo.db import Json
from gugabobo.errors import Later, Refusal
from gugabobo.locales import Catalog
from gugabobo.messaging import (
    Address,
    Attachment,
    Channel,
    Finding,
    Outbound,
    OutcomeUnknown,
    Quote,
    Sink,
    Undeliverable,
)
from gugabobo_onebot import events, media, sending
from gugabobo_onebot.api import Api, Failed, Unreachable
from gugabobo_onebot.holding import Holding
from gugabobo_onebot.parts import parts_of
from gugabobo_onebot.settings import QQSettings

if TYPE_CHECKING:
    from fastapi import APIRouter

_MISSHAPEN = (KeyError, TypeError, ValueError, AttributeError)
_NO_ANSWER = (Failed, Unreachable, OutcomeUnknown, TimeoutError, *_MISSHAPEN)
_QQ_NUMBER = re.compile("[1-9][0-9]{4,11}")
BRIEF_SECONDS = 5


class OneBot(Channel):
    name = events.PLATFORM

    def __init__(self, settings: QQSettings) -> None:
        self.wake_words = settings.qq_group_wake_words
        self.replies = settings.napcat_reply_enabled is not False
        self._settings = settings
        self._text = Catalog(settings.language)
        self._token = settings.napcat_access_token.get_secret_value()
        self._api = Api(settings.napcat_api_url, self._token)
        self._problem: str | None = None
        self._logged_out = self._in_doubt = False

    def routes(self, sink: Sink) -> "APIRouter":
        from gugabobo_onebot.routes import router

        return router(
            self._token, self._api, partial(self._handle, Holding(sink).take), self._status
        )

    async def _handle(self, sink: Sink, event: Json) -> None:
        match event:
            case {"post_type": "message", "message_type": "private" | "group"}:
                try:
                    message = events.inbound(event)
                except _MISSHAPEN as error:
                    raise events.Malformed(f"a field is missing or wrong ({error!r:.80})") from None
                self._logged_out = False
                if message:
                    await sink(message)
            case {"notice_type": "bot_offline"}:
                self._logged_out = True
            case {"meta_event_type": "heartbeat", "status": {"online": bool(online)}}:
                self._logged_out, self._problem = not online, None

    async def receive(self, sink: Sink) -> None:
        """NapCat pushes events. Over HTTP it has no heartbeat, so its silence says nothing."""
        while True:
            await asyncio.sleep(self._settings.napcat_check_seconds)
            await self._check()

    async def _check(self) -> None:
        try:
            async with asyncio.timeout(2 * BRIEF_SECONDS):
                status = await self._api.call("get_status")
            self._logged_out, self._problem = status.get("online") is False, None
        except _NO_ANSWER as error:
            self._problem = self._text("qq.unreachable", cause=str(error) or "timeout")

    def problem(self) -> str | None:
        return self._problem or (self._text("qq.logged_out") if self._logged_out else None)

    async def diagnose(self) -> list[Finding]:
        server, text = URL(self._settings.local_url) / "onebot/v11", self._text
        status = await self._status()
        if not status["reached"]:
            # NapCat's socket ends in the running server, which may be another process.
            with suppress(*_NO_ANSWER):
                status = await self._api.ask(str(server / "status"), {})
        if not status["problem"]:
            return [Finding(True, text("qq.online"))]
        remedy = text("qq.how_to_connect", socket=server.with_scheme("ws") / "ws")
        return [Finding(False, status["problem"], "" if status["reached"] else remedy)]

    async def _status(self) -> Json:
        await self._check()
        return {"reached": not self._problem, "problem": self.problem()}

    def address_of(self, recipient: str, *, is_group: bool) -> Address | None:
        fits = _QQ_NUMBER.fullmatch(recipient)
        return Address(platform=self.name, chat_id=recipient, is_group=is_group) if fits else None

    async def split(self, to: Address, message: Outbound) -> list[Json]:
        return parts_of(self._settings, to, message)

    async def send(self, to: Address, part: Json) -> list[str]:
        try:
            # A NapCat that hangs would put every send in doubt, so a read goes first.
            if self._in_doubt and not (await self._status())["reached"]:
                raise Unreachable(self._problem)
            self._in_doubt = False
            return await sending.send(self._api, to, part)
        except OutcomeUnknown:
            self._in_doubt = True
            raise
        except Unreachable as error:
            # A message outlasts a stopped NapCat or a wrong token, however long it takes to mend.
            raise Later(
                min(BRIEF_SECONDS, self._settings.napcat_check_seconds), str(error)
            ) from None
        except Failed as error:
            await self._check()
            if self._logged_out:
                # Signing in again takes a person, and may take hours.
                raise Later(self._settings.napcat_check_seconds, "QQ is logged out") from None
            raise Undeliverable("qq.refused", reason=str(error)) from None

    async def show_progress(self, to: Address, turn: int, text: str) -> None:
        if self.replies and not to.is_group:
            with suppress(*_NO_ANSWER):
                async with asyncio.timeout(BRIEF_SECONDS):
                    await self._api.call("set_input_status", user_id=to.chat_id, event_type=1)

    async def fetch(self, attachment: Attachment, most_bytes: int) -> bytes:
        try:
            if attachment.kind == "document" and attachment.ref.startswith(media.FORWARDED):
                transcript = await self._forwarded(attachment.ref.removeprefix(media.FORWARDED))
                media.check_size(len(transcript), most_bytes)
                return transcript
            hosts = self._settings.qq_media_hosts
            return await media.fetch(self._api, hosts, attachment, most_bytes)
        except (*_NO_ANSWER, aiohttp.ClientError) as error:
            cause = str(error) if isinstance(error, Failed) else type(error).__name__
            raise Refusal("qq.attachment_unavailable", cause=cause) from None

    async def _forwarded(self, forward_id: str) -> bytes:
        found = await self._api.call("get_forward_msg", message_id=forward_id)
        nowhere = Address(platform=self.name, chat_id="")
        lines = (f"{events.name_of(m)}: {events.as_line(m, nowhere)}" for m in found["messages"])
        return "\n".join(lines).encode()

    async def read_quote(self, where: Address, quote: Quote) -> Quote:
        with suppress(*_NO_ANSWER):
            async with asyncio.timeout(BRIEF_SECONDS):
                found = await self._api.call("get_msg", message_id=quote.message_id)
            from_bot = str(found["user_id"]) == str(found.get("self_id"))
            # Ids can collide, and another chat's words must not be read into this one.
            ours = from_bot and not where.is_group and found["message_type"] == "private"
            if (ours and str(found.get("target_id", where.chat_id)) == where.chat_id) or (
                events.address_of(found) == where
            ):
                content = events.content_of(found["message"], "", where)
                return Quote(
                    message_id=quote.message_id,
                    text=content.text,
                    author=events.name_of(found),
                    from_bot=from_bot,
                    attachments=() if from_bot else tuple(content.attachments),
                )
        return quote

    async def aclose(self) -> None:
        await self._api.aclose()
