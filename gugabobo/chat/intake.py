"""The inbox. An event becomes a job, keyed by its id, before the platform is acknowledged."""

from gugabobo.chat.conversations import conversation_of, lane_of
from gugabobo.chat.phrases import after_wake_word
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import JobKind, enqueue
from gugabobo.messaging import Event, Inbound, outbox
from gugabobo.people import Role
from gugabobo.people.accounts import meet
from gugabobo.services import Services

TURN = JobKind("chat.turn", "chat", max_attempts=8, on_failure=JobKind("chat.failed"))


async def accept(services: Services, event: Event) -> None:
    if not isinstance(event, Inbound):
        return
    if await _is_for_us(services, event):
        await services.db.write(store, services.settings, without_secrets(services, event))


async def _is_for_us(services: Services, message: Inbound) -> bool:
    if not message.address.is_group or message.mentioned:
        return True
    wake_words = services.channels[message.address.platform].wake_words
    if after_wake_word(message.text, wake_words) is not None:
        return True
    if (quote := message.quote) is None:
        return False
    return quote.from_bot or bool(
        await services.db.read(outbox.delivery_of, message.address, quote.message_id)
    )


def without_secrets(services: Services, message: Inbound) -> Inbound:
    quote = message.quote
    if quote and quote.text:
        quote = quote.model_copy(update={"text": services.redact(quote.text)})
    return message.model_copy(update={"text": services.redact(message.text), "quote": quote})


def store(tx: Tx, settings: Settings, message: Inbound) -> int | None:
    """The id of the job that will answer, or None for a repeat or a blocked person."""
    platform = message.address.platform
    actor = meet(tx, settings, platform, message.user_id, message.user_name)
    if actor.role == Role.BLOCKED:
        return None
    return enqueue(
        tx,
        TURN,
        {"message": message.model_dump(exclude_defaults=True)},
        key=f"event:{platform}:{message.event_id}",
        lane=lane_of(conversation_of(actor, message.address)),
    )
