"""The contract for a chat platform.

An adapter registers `create(settings) -> Channel | None` under the entry-point group
`gugabobo.channels`, and returns None when it has no credentials. Creating one must be cheap.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Protocol

from gugabobo.config import Settings
from gugabobo.db import Json
from gugabobo.errors import Outage, Refusal
from gugabobo.messaging.messages import Address, Attachment, Event, Outbound, Quote

if TYPE_CHECKING:
    from fastapi import APIRouter

Sink = Callable[[Event], Awaitable[None]]
"""Returns once the event is stored. Only then may the platform be told that it arrived.

Calls may overlap. A chat's events are stored in the order of the calls."""


class Undeliverable(Refusal):
    """The platform will never take this message."""


class OutcomeUnknown(Outage):
    """The message may or may not have arrived."""

    service = "channel"


class Unconfirmed(OutcomeUnknown):
    """The platform took it and gave no receipt, as it may for every try while all arrive."""


class ChatMoved(Exception):
    def __init__(self, chat_id: str) -> None:
        super().__init__(chat_id)
        self.chat_id = chat_id


@dataclass(frozen=True)
class Finding:
    """The result of one check, worded for the operator."""

    ok: bool
    text: str
    remedy: str = ""


class Channel(Protocol):
    name: str
    wake_words: Sequence[str]
    replies: bool
    """False when the channel's `*_REPLY_ENABLED` is off."""
    own_commands: Mapping[str, Outbound]
    """Fixed answers that only this channel gives, each under a command like `/community`."""

    def routes(self, sink: Sink) -> "APIRouter":
        """Webhooks and sockets. Each authenticates its caller."""

    async def receive(self, sink: Sink) -> None:
        """Poll, or register the webhook. Runs until it is cancelled."""

    def problem(self) -> str | None:
        """Why the channel is offline, or None."""

    async def diagnose(self) -> list[Finding]:
        """Check the set-up against the platform, changing nothing. Never raises."""

    async def split(self, to: Address, message: Outbound) -> list[Json]:
        """Render a message as parts that are each valid alone."""

    async def send(self, to: Address, part: Json) -> list[str]:
        """Send one part and give its message ids.

        Raises `Undeliverable`, `OutcomeUnknown`, `ChatMoved` or `Later`. Any other error means that
        nothing was sent.
        """

    async def edit(self, to: Address, message_id: str, message: Outbound) -> None:
        """Replace the text of a sent message and take its buttons away, where that is possible."""

    def streams(self, to: Address) -> bool:
        """Whether `show_progress` can show text there."""

    async def show_progress(self, to: Address, turn: int, text: str) -> None:
        """Show typing or, given text, the answer so far. Leaves nothing behind. Never raises."""

    async def fetch(self, attachment: Attachment, most_bytes: int) -> bytes:
        """Raises a `Refusal` for what is too large or cannot be had."""

    async def read_quote(self, where: Address, quote: Quote) -> Quote:
        """Fill in the text, if it can be had."""

    async def aclose(self) -> None: ...


async def send_unrecorded(channel: Channel, to: Address, text: str) -> None:
    """Around the outbox: for a secret that must not be stored, or when nothing can be."""
    for part in await channel.split(to, Outbound(text=text)):
        await channel.send(to, part)


def load_channels(settings: Settings) -> dict[str, Channel]:
    found = (entry.load()(settings) for entry in entry_points(group="gugabobo.channels"))
    return {channel.name: channel for channel in found if channel is not None}
