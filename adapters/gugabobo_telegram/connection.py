"""The client, made on first need and off the event loop, and what is known of the bot."""

import asyncio
import gc
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from gugabobo.errors import Later, Refusal
from gugabobo.locales import Catalog
from gugabobo.messaging import ChatMoved, OutcomeUnknown
from gugabobo_telegram.settings import TelegramSettings

if TYPE_CHECKING:
    from gugabobo_telegram.client import Client

FAILURES = (Refusal, Later, OutcomeUnknown, ChatMoved)
"""All that a call of the client raises."""


class Connection:
    def __init__(self, settings: TelegramSettings) -> None:
        self.settings = settings
        self.text = Catalog(settings.language)
        self.bot_id = settings.telegram_bot_token.get_secret_value().partition(":")[0]
        self.username = settings.telegram_bot_username.removeprefix("@")
        self._client: Client | None = None
        self._loading: asyncio.Future[Client] | None = None
        self._errands: set[asyncio.Task[None]] = set()

    def _load(self) -> "Client":
        from gugabobo_telegram.client import Client

        self._client = Client(self.settings)
        gc.freeze()  # A collection over all that aiogram has made would stall every chat.
        return self._client

    async def client(self) -> "Client":
        if self._client:
            return self._client
        if self._loading is None or self._loading.done():
            self._loading = asyncio.ensure_future(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    async def identify(self) -> None:
        self.username = (await (await self.client()).me()).username or ""

    def explain(self, failure: Exception) -> str:
        if isinstance(failure, Refusal):
            return failure.render(self.text)
        return self.text("telegram.unreachable", cause=str(failure) or "timeout")

    def meanwhile(self, errand: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start something that nobody need wait for."""
        self._errands.add(task := asyncio.create_task(errand))
        task.add_done_callback(self._errands.discard)
        return task

    async def aclose(self) -> None:
        for task in self._errands:
            task.cancel()
        await asyncio.gather(*self._errands, return_exceptions=True)
        if self._client:
            await self._client.aclose()
