"""`messaging.Channel`, for Telegram."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gugabobo.db import Json
from gugabobo.errors import Later, Refusal
from gugabobo.messaging import (
    Address,
    Attachment,
    Channel,
    Finding,
    Outbound,
    OutcomeUnknown,
    Sink,
)
from gugabobo_telegram import commands, diagnosis
from gugabobo_telegram.connection import FAILURES, Connection
from gugabobo_telegram.failures import BadToken, Rejected, Unreachable
from gugabobo_telegram.progress import Progress
from gugabobo_telegram.reading import PLATFORM
from gugabobo_telegram.receiving import Receiver
from gugabobo_telegram.settings import TelegramSettings

if TYPE_CHECKING:
    from fastapi import APIRouter

    from gugabobo_telegram.client import Client

LONGEST_WAIT_SECONDS = 60
_CHAT = re.compile(r"-?[1-9][0-9]{0,15}|@[A-Za-z][A-Za-z0-9_]{3,31}")


class Telegram(Channel):
    name = PLATFORM

    def __init__(self, settings: TelegramSettings) -> None:
        self._connection = Connection(settings)
        self.wake_words = settings.telegram_group_wake_words
        self.replies = settings.telegram_reply_enabled is not False
        self.own_commands = commands.community(settings, self._connection.text)
        self.own_help = commands.help_lines(self._connection.text)
        self._receiver = Receiver(self._connection, replies=self.replies)
        self._progress = Progress(self._connection)
        self._cut_off_at: float | None = None
        self._in_doubt = False

    def routes(self, sink: Sink) -> "APIRouter":
        from gugabobo_telegram import webhook

        return webhook.routes(self._receiver, sink, replies=self.replies)

    async def receive(self, sink: Sink) -> None:
        await self._receiver.run(sink)

    def problem(self) -> str | None:
        return self._receiver.problem

    async def diagnose(self) -> list[Finding]:
        return await diagnosis.diagnose(self._connection, self._receiver)

    def address_of(self, recipient: str, *, is_group: bool) -> Address | None:
        """The id itself says whether it is a group's."""
        if not _CHAT.fullmatch(recipient):
            return None
        return Address(platform=self.name, chat_id=recipient, is_group=not recipient.isdecimal())

    async def split(self, to: Address, message: Outbound) -> list[Json]:
        await self._sender()  # Loading it imports the renderer too, off the event loop.
        from gugabobo_telegram.rendering import render

        return render(message)

    async def send(self, to: Address, part: Json) -> list[str]:
        client = await self._sender()
        await self._progress.settled(to)
        with self._patiently(to):
            await self._prove_the_line(client)
            try:
                return [await client.send(to, part)]
            except Rejected as refusal:
                if "thread not found" in refusal.cause:
                    to = to.model_copy(update={"thread_id": None})
                elif part.get("entities") and refusal.cause.startswith("bad request"):
                    part = part | {"entities": []}
                else:
                    raise
            return [await client.send(to, part)]

    async def edit(self, to: Address, message_id: str, message: Outbound) -> None:
        client = await self._sender()
        try:
            with self._patiently(to):
                await client.edit(to, message_id, message)
        except Rejected as refusal:
            if not any(cause in refusal.cause for cause in ("not modified", "to edit not found")):
                raise

    async def _sender(self) -> "Client":
        """A token or a proxy of the wrong shape fails here, before any call is made."""
        try:
            return await self._connection.client()
        except (Unreachable, BadToken) as failure:
            raise self._until_mended(failure) from None

    def _until_mended(self, failure: Refusal) -> Later:
        """A message outlasts an outage or a wrong token, however long it takes to mend."""
        self._cut_off_at = self._cut_off_at or time.monotonic()
        seconds = min(1 + (time.monotonic() - self._cut_off_at) / 4, LONGEST_WAIT_SECONDS)
        return Later(seconds, self._connection.explain(failure))

    async def _prove_the_line(self, client: "Client") -> None:
        """A line that swallows requests would put every send in doubt, so a read goes first."""
        if self._in_doubt:
            try:
                await client.me()
            except OutcomeUnknown as doubt:
                raise Unreachable("telegram.unreachable", cause=doubt) from None
            self._in_doubt = False

    @contextmanager
    def _patiently(self, to: Address) -> Iterator[None]:
        try:
            yield
        except Later as wait:
            self._progress.keep_quiet(to, wait.seconds)
            raise
        except OutcomeUnknown:
            self._in_doubt = True
            raise
        except (Unreachable, BadToken) as failure:
            raise self._until_mended(failure) from None
        self._cut_off_at = None

    def streams(self, to: Address) -> bool:
        return self.replies and self._progress.streams(to)

    async def show_progress(self, to: Address, turn: int, text: str) -> None:
        if self.replies:
            await self._progress.show(to, turn, text)

    async def fetch(self, attachment: Attachment, most_bytes: int) -> bytes:
        content = None
        if (attachment.size or 0) <= most_bytes:
            try:
                client = await self._connection.client()
                content = await client.download(attachment.ref, most_bytes)
            except FAILURES as failure:
                too_big = isinstance(failure, Rejected) and "too big" in failure.cause
                raise Refusal("telegram.over_limit" if too_big else "telegram.no_file") from None
        if content is None:
            raise Refusal("telegram.too_large", kilobytes=most_bytes // 1024)
        return content

    async def aclose(self) -> None:
        await self._connection.aclose()
