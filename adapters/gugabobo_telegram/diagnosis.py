"""Checks of the set-up that change nothing. Updates are never asked for: that would end a poll."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gugabobo.locales import Catalog
from gugabobo.messaging import Finding
from gugabobo_telegram.connection import FAILURES, Connection
from gugabobo_telegram.failures import BadToken
from gugabobo_telegram.receiving import Receiver

if TYPE_CHECKING:
    from aiogram.types import User, WebhookInfo

PATIENCE_SECONDS = 15
TELEGRAMS_HOST = "api.telegram.org"
WEBHOOK_PORTS = (None, 443, 80, 88, 8443)


async def diagnose(connection: Connection, receiver: Receiver) -> list[Finding]:
    text = connection.text
    try:
        client = await connection.client()
        async with asyncio.timeout(PATIENCE_SECONDS):
            me, webhook = await client.me(), await client.webhook()
    except (*FAILURES, TimeoutError) as failure:
        bad_token = isinstance(failure, BadToken)
        remedy = text("telegram.token_remedy" if bad_token else "telegram.network_remedy")
        return [Finding(False, connection.explain(failure), remedy, needs_rescue=not bad_token)]
    return [*_identity(connection, me), _receiving(connection, receiver, webhook)]


def _fault(text: Catalog, name: str, **values: object) -> Finding:
    return Finding(False, text(f"telegram.{name}", **values), text(f"telegram.{name}_remedy"))


def _identity(connection: Connection, me: "User") -> Iterator[Finding]:
    text, settings = connection.text, connection.settings
    yield Finding(True, text("telegram.signed_in", username=me.username))
    if connection.username.lower() not in ("", (me.username or "").lower()):
        yield _fault(text, "wrong_username", configured=connection.username)
    if me.can_join_groups and not me.can_read_all_group_messages:
        # Private chats work, and so do groups where the bot is an administrator.
        yield Finding(True, text("telegram.privacy"), text("telegram.privacy_remedy"))
    if names := [owner for owner in settings.owner_telegram_ids if not owner.isdecimal()]:
        yield _fault(text, "owner_not_an_id", names=", ".join(names))


def _telegram_takes(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if parts.scheme != "https" or parts.port not in WEBHOOK_PORTS:
            return False
    except ValueError:
        return False
    with suppress(ValueError):
        return ip_address(parts.hostname or "").is_global
    return parts.hostname not in (None, "localhost")


def _registering(connection: Connection, url: str) -> Finding:
    text = connection.text
    if _telegram_takes(url):
        return Finding(True, text("telegram.webhook_at_start", url=url))
    if urlsplit(connection.settings.telegram_api_url).hostname == TELEGRAMS_HOST:
        return _fault(text, "webhook_refused", url=url)
    # Only registering would show what a self-hosted server takes.
    return Finding(True, text("telegram.webhook_at_start", url=url), text("telegram.webhook_local"))


def _receiving(connection: Connection, receiver: Receiver, webhook: "WebhookInfo") -> Finding:
    text = connection.text
    if not receiver.secret:
        if webhook.url and not connection.settings.telegram_remove_webhook:
            return _fault(text, "webhook_in_the_way")
        return Finding(True, text("telegram.polling"))
    if not re.fullmatch("[A-Za-z0-9_-]{1,256}", receiver.secret):
        return _fault(text, "bad_secret")
    if not (webhook.url or receiver.webhook_url):
        return _fault(text, "no_webhook")
    if receiver.webhook_url not in ("", webhook.url):
        return _registering(connection, receiver.webhook_url)
    if webhook.last_error_message and webhook.pending_update_count:
        waiting = webhook.pending_update_count
        return _fault(text, "webhook_failing", cause=webhook.last_error_message, count=waiting)
    return Finding(True, text("telegram.webhook_set"))
