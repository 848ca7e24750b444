"""A conversation is the unit of context and of privacy: one person, or one group or topic."""

import re

from sqlalchemy import func, select

from gugabobo.chat.phrases import narrow
from gugabobo.config import Settings
from gugabobo.config.platforms import platforms, subject_named
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.messaging import Address
from gugabobo.people import Actor
from gugabobo.people.accounts import meet
from gugabobo.people.tables import Account, Person

_WORDS = ("user", "group", "topic", "direct")
_DIRECT = re.compile(r"person:([0-9]{1,18}):direct")
MOST_RESERVED = 10_000


def direct(person_id: int) -> str:
    return f"person:{person_id}:direct"


def group(platform: str, chat_id: str) -> str:
    return f"{platform}:group:{chat_id}"


def conversation_of(actor: Actor, where: Address) -> str:
    if where.is_group:
        topic = f":topic:{where.thread_id}" if where.thread_id else ""
        return group(where.platform, where.chat_id) + topic
    if actor.person_id is None:
        return f"{where.platform}:user:{where.chat_id}"
    return direct(actor.person_id)


def lane_of(conversation: str) -> str:
    return f"chat:{conversation}"


def _tidy(name: str) -> str:
    """Our own names hold in any width and case, but for the platform's ids in them."""
    parts = narrow(name).strip().split(":")
    if len(parts) == 1 or (first := parts[0].lower()) not in (*platforms(), "person"):
        return name.strip()
    return ":".join([first, *(p.lower() if p.lower() in _WORDS else p for p in parts[1:])])


def is_on_a_platform(name: str) -> bool:
    return bool(_DIRECT.fullmatch(name := _tidy(name)) or subject_named(name.split(":topic:")[0]))


def person_in(tx: Tx, conversation: str) -> Person | None:
    found = _DIRECT.fullmatch(conversation)
    return tx.get(Person, int(found[1])) if found else None


def resolve(tx: Tx, name: str) -> str:
    """For reading: the conversation that `qq:user:<id>` or a merged person's old id stands for.

    Any other name, and an account that has never been seen, comes back as it is.
    """
    name = _tidy(name)
    if (alias := subject_named(name)) and not alias.is_group:
        account = (Account.platform == alias.platform, Account.user_id == alias.id)
        person_id = tx.scalar(select(Account.person_id).where(*account))
        return name if person_id is None else direct(person_id)
    if person := person_in(tx, name):
        return direct(person.merged_into_person_id or person.id)
    return name


def resolve_or_create(tx: Tx, settings: Settings, name: str) -> str:
    """For writing: an account that has not spoken yet becomes a person, who will find it there."""
    if (alias := subject_named(name := _tidy(name))) and not alias.is_group:
        meet(tx, settings, alias.platform, alias.id, "")
    elif person := _DIRECT.fullmatch(name):
        _reserve(tx, int(person[1]))
    return resolve(tx, name)


def _reserve(tx: Tx, person_id: int) -> None:
    """Uses up the numbers as far as this one, or a newcomer would get it and all that it holds."""
    last = tx.scalar(select(func.max(Person.id))) or 0
    if person_id > last + MOST_RESERVED:
        raise Refusal("memory.no_such_person", conversation=direct(person_id))
    while last < person_id:
        last = tx.insert(Person(display_name="")).id
