"""What the core and the channel adapters say to each other."""

from gugabobo.messaging.channel import (
    Channel,
    ChatMoved,
    Finding,
    OutcomeUnknown,
    Sink,
    Unconfirmed,
    Undeliverable,
)
from gugabobo.messaging.messages import (
    Address,
    Attachment,
    Button,
    Document,
    Event,
    Inbound,
    Mention,
    Moved,
    Outbound,
    Quote,
)

__all__ = [
    "Address",
    "Attachment",
    "Button",
    "Channel",
    "ChatMoved",
    "Document",
    "Event",
    "Finding",
    "Inbound",
    "Mention",
    "Moved",
    "Outbound",
    "OutcomeUnknown",
    "Quote",
    "Sink",
    "Unconfirmed",
    "Undeliverable",
]
