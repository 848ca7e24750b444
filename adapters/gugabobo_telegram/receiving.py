"""Polling and the webhook. Either way, Telegram hears that an update arrived once it is stored."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from gugabobo.db import Json
from gugabobo.errors import Later, Outage
from gugabobo.locales import Catalog
from gugabobo.messaging import Sink
from gugabobo_telegram import commands
from gugabobo_telegram.connection import FAILURES, Connection
from gugabobo_telegram.failures import Conflict
from gugabobo_telegram.reading import Reader
from gugabobo_telegram.wire import Update

log = logging.getLogger("gugabobo.telegram")
WEBHOOK_PATH = "/telegram/events"
LONGEST_PAUSE_SECONDS = 30
WEBHOOK_CHECK_SECONDS = 60
RIVAL_REMEMBERED_SECONDS = 120


def _parsed(raw: object) -> Update | None:
    try:
        return Update.model_validate(raw)
    except ValidationError as error:
        log.warning("Skipped a Telegram update that cannot be read: %s", error)
        return None


def _one_of_each_chat(updates: list[Json]) -> Iterator[list[tuple[int, Update | None]]]:
    """Runs of updates that can share a commit. If one fails, none of its chat has overtaken it."""
    run: dict[int | None, tuple[int, Update | None]] = {}
    for raw in updates:
        update = _parsed(raw)
        if (chat := update.chat_id if update else None) in run:
            yield list(run.values())
            run = {}
        run[chat] = raw["update_id"], update
    yield list(run.values())


class Receiver:
    def __init__(self, connection: Connection, *, replies: bool) -> None:
        self._connection = connection
        self._replies = replies
        settings = connection.settings
        self.secret = settings.telegram_webhook_secret.get_secret_value()
        self.webhook_url = settings.public_url and settings.public_url + WEBHOOK_PATH
        self._menu = frozenset(commands.menu(settings, connection.text))
        self._offset: int | None = None
        self._started = False
        self._problem: str | None = None
        self._rival = ("", 0.0)

    @property
    def problem(self) -> str | None:
        """Two pollers take turns at winning, so one good poll does not show that a rival left."""
        rival, until = self._rival
        return self._problem or (rival if time.monotonic() < until else None)

    async def take(self, raw: object, sink: Sink) -> None:
        """Raises only if the update should be offered again."""
        await self._take(_parsed(raw), sink)

    async def _take(self, update: Update | None, sink: Sink) -> None:
        if update is None:
            return
        connection = self._connection
        message = update.message or update.edited_message
        if message and "@" in message.words and not connection.username:
            await connection.identify()
        if event := Reader(connection.bot_id, connection.username, self._menu).read(update):
            await sink(event)
        if update.callback_query and self._replies:
            connection.meanwhile(self._stop_spinner(update.callback_query.id))

    async def run(self, sink: Sink) -> None:
        pause = 0.0
        while True:
            try:
                await self._step(sink)
            except Later as wait:
                await asyncio.sleep(wait.seconds)
            except Exception as failure:
                self._report(failure)
                await asyncio.sleep(pause := min(pause * 2 or 0.25, LONGEST_PAUSE_SECONDS))
            else:
                if self._problem:
                    log.info("Telegram is connected again")
                self._problem, pause = None, 0
                if self.secret:
                    await asyncio.sleep(WEBHOOK_CHECK_SECONDS)

    def _report(self, failure: Exception) -> None:
        connection, from_telegram = self._connection, isinstance(failure, FAILURES)
        if from_telegram:
            problem = connection.explain(failure)
        else:
            problem = connection.text("telegram.not_stored", cause=failure)
        if problem != self.problem:
            log.warning("%s", problem, exc_info=not (from_telegram or isinstance(failure, Outage)))
        if isinstance(failure, Conflict):
            self._rival = (problem, time.monotonic() + RIVAL_REMEMBERED_SECONDS)
        self._problem = problem

    async def _step(self, sink: Sink) -> None:
        client = await self._connection.client()
        if not self._started:
            await self._connection.identify()
            if self.secret and self.webhook_url:
                await client.set_webhook(self.webhook_url, self.secret)
            if not self.secret and self._connection.settings.telegram_remove_webhook:
                await client.delete_webhook()
            self._started = True
            log.info("Telegram is connected as @%s", self._connection.username)
            if self._replies:
                self._connection.meanwhile(self._publish_menu())
        elif self.secret:
            await self._connection.identify()
        if self.secret:
            return
        updates = await client.updates(self._offset, wait=self._problem is None)
        # Ids may start again lower after a quiet week, so an offset is not kept once confirmed.
        self._offset = None
        for together in _one_of_each_chat(updates):
            taking = (self._take(update, sink) for _, update in together)
            outcomes = await asyncio.gather(*taking, return_exceptions=True)
            for (update_id, _), failure in zip(together, outcomes, strict=True):
                if failure:
                    raise failure
                self._offset = update_id + 1

    async def _stop_spinner(self, press_id: str) -> None:
        with suppress(*FAILURES):
            await (await self._connection.client()).acknowledge_press(press_id)

    async def _publish_menu(self) -> None:
        connection = self._connection
        client = await connection.client()
        wordings = {None: connection.text, "zh": Catalog("zh"), "en": Catalog("en")}
        try:
            for language, text in wordings.items():
                await client.set_menu(commands.menu(connection.settings, text), language)
        except FAILURES as failure:
            log.warning("The command menu was not set: %s", connection.explain(failure))
