"""Typing, and the answer so far, while the model works."""

import asyncio
from contextlib import suppress
from typing import Self

from gugabobo.chat.exchange import Exchange

# An answer that comes sooner needs no sign of life.
FIRST_SECONDS = 0.3
STREAM_SECONDS = 1.0
# Telegram's typing sign lasts five.
RENEW_SECONDS = 4.0
LAST_CALL_SECONDS = 2.0


class Progress:
    """Shows itself while it is entered. Nothing of it is sent after the exit."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        channel = exchange.channel
        self._channel = channel if channel and channel.replies else None
        self._text = ""
        self._over = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @property
    def streams(self) -> bool:
        if self._channel is None or not self._exchange.services.settings.chat_streaming:
            return False
        return self._channel.streams(self._exchange.message.address)

    def hear(self, text: str) -> None:
        self._text = text

    async def __aenter__(self) -> Self:
        self._timer = asyncio.get_running_loop().call_later(FIRST_SECONDS, self._start)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._timer.cancel()
        self._over.set()
        if self._task:
            # A preview that reached the platform after the answer would stay on show below it.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, LAST_CALL_SECONDS)

    def _start(self) -> None:
        self._task = asyncio.create_task(self._show())

    async def _show(self) -> None:
        exchange, clock = self._exchange, asyncio.get_running_loop().time
        shown, renew_at = "", 0.0
        while self._channel and not self._over.is_set():
            if self._text != shown or clock() >= renew_at:
                shown, renew_at = self._text, clock() + RENEW_SECONDS - STREAM_SECONDS
                safe = exchange.services.redact(shown)
                await self._channel.show_progress(exchange.message.address, exchange.job.id, safe)
            with suppress(TimeoutError):
                async with asyncio.timeout(STREAM_SECONDS):
                    await self._over.wait()
