"""A conversation is the unit of context and of privacy: one person, or one group or topic."""

from gugabobo.messaging import Address
from gugabobo.people import Actor


def direct(person_id: int) -> str:
    return f"person:{person_id}:direct"


def conversation_of(actor: Actor, where: Address) -> str:
    if where.is_group:
        topic = f":topic:{where.thread_id}" if where.thread_id else ""
        return f"{where.platform}:group:{where.chat_id}{topic}"
    if actor.person_id is None:
        return f"{where.platform}:user:{where.chat_id}"
    return direct(actor.person_id)


def lane_of(conversation: str) -> str:
    return f"chat:{conversation}"
