"""Typing, and the answer so far. A draft is a preview that the finished message replaces."""

import asyncio
import time

from gugabobo.errors import Later
from gugabobo.messaging import Address
from gugabobo_telegram.connection import FAILURES, Connection
from gugabobo_telegram.failures import Rejected


class Progress:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._has_drafts = True
        self._quiet_until: dict[str, float] = {}
        self._drafting: dict[str, asyncio.Task[None]] = {}

    def streams(self, to: Address) -> bool:
        return self._has_drafts and not to.is_group

    def keep_quiet(self, to: Address, seconds: float) -> None:
        now = time.monotonic()
        waiting = {chat: until for chat, until in self._quiet_until.items() if until > now}
        self._quiet_until = waiting | {to.chat_id: now + seconds}

    async def show(self, to: Address, turn: int, text: str) -> None:
        if time.monotonic() < self._quiet_until.get(to.chat_id, 0) or to.chat_id in self._drafting:
            return None
        if not (text.strip() and self.streams(to)):
            return await self._call(to, turn, "")
        self._drafting[to.chat_id] = task = self._connection.meanwhile(self._call(to, turn, text))
        task.add_done_callback(lambda _: self._drafting.pop(to.chat_id))
        return await self.settled(to)

    async def settled(self, to: Address) -> None:
        """A draft that arrived after the answer would stand beside it for half a minute."""
        if task := self._drafting.get(to.chat_id):
            await asyncio.wait([task])

    async def _call(self, to: Address, turn: int, text: str) -> None:
        try:
            client = await self._connection.client()
            await (client.show_draft(to, turn, text) if text else client.show_typing(to))
        except Later as wait:
            self.keep_quiet(to, wait.seconds)
        except Rejected as refusal:
            # An older self-hosted server does not know the method.
            if text and refusal.cause.startswith("not found"):
                self._has_drafts = False
        except FAILURES:
            pass
