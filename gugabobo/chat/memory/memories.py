"""Long-term memories: what someone has asked to be kept, for one conversation or for all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from gugabobo.chat.conversations import is_on_a_platform, resolve, resolve_or_create
from gugabobo.chat.memory import secrets, terms
from gugabobo.chat.memory.ranking import WEIGHTS, Query, rarity
from gugabobo.chat.memory.tables import Memory
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit

GLOBAL = "global"
LONGEST = 2000
LONGEST_TYPE = 40
MOST_A_SUBJECT = 2000
IMPORTANCE = range(1, 11)
USUAL_IMPORTANCE = 5
USUAL_TYPE = "note"
_KNOWN = (
    select(Memory.id, Memory.content)
    .where(Memory.subject.in_([bindparam("subject", type_=Memory.subject.type), GLOBAL]))
    .order_by(Memory.importance.desc(), Memory.id.desc())
)
_ALL = select(Memory.id, Memory.content).order_by(Memory.id.desc())


class Known(NamedTuple):
    id: int
    content: str


def subject_of(tx: Tx, name: str) -> str:
    return GLOBAL if name.strip().lower() == GLOBAL else resolve(tx, name)


def _revise(
    tx: Tx, settings: Settings, memory: Memory, content: str, kind: str | None, weight: int | None
) -> None:
    kind = memory.memory_type if kind is None else kind
    weight = memory.importance if weight is None else weight
    if not 0 < len(content := content.strip()) <= LONGEST:
        raise Refusal("memory.length", most=LONGEST)
    if secrets.are_in(settings, content):
        raise Refusal("memory.secret")
    if weight not in IMPORTANCE:
        raise Refusal("memory.importance", least=IMPORTANCE[0], most=IMPORTANCE[-1])
    if not 0 < len(kind) <= LONGEST_TYPE:
        raise Refusal("memory.type_length", most=LONGEST_TYPE)
    memory.content, memory.memory_type, memory.importance = content, kind, weight
    memory.updated_at = tx.now


def add(
    tx: Tx,
    settings: Settings,
    actor: Actor,
    subject: str,
    content: str,
    memory_type: str | None = None,
    importance: int | None = None,
) -> Memory:
    """The same words for the same subject are kept once, and as they were unless more is said."""
    if not subject.strip():
        raise Refusal("memory.no_subject")
    subject = subject_of(tx, resolve_or_create(tx, settings, subject))
    actor.require(Role.OWNER if subject == GLOBAL else Role.TRUSTED)
    mine = Memory.subject == subject
    memory = tx.scalar(select(Memory).where(mine, Memory.content == content.strip()))
    if memory is None:
        if tx.execute(select(func.count()).where(mine)).scalar_one() >= MOST_A_SUBJECT:
            raise Refusal("memory.full", most=MOST_A_SUBJECT)
        memory = Memory(subject=subject, source=actor.label, created_at=tx.now)
        memory.memory_type, memory.importance = USUAL_TYPE, USUAL_IMPORTANCE
    _revise(tx, settings, memory, content, memory_type, importance)
    audit(tx, actor, "memory.add", f"memory:{tx.insert(memory).id}", subject=subject)
    return memory


def warning(text: Catalog, subject: str) -> str:
    """Empty, unless no chat will see what is kept for this subject."""
    is_seen = subject == GLOBAL or is_on_a_platform(subject)
    return "" if is_seen else text("memory.unseen", subject=subject)


def edit(
    tx: Tx,
    settings: Settings,
    actor: Actor,
    number: int,
    content: str | None = None,
    memory_type: str | None = None,
    importance: int | None = None,
) -> Memory:
    actor.require(Role.OWNER)
    memory = tx.require(Memory, number)
    content = memory.content if content is None else content
    _revise(tx, settings, memory, content, memory_type, importance)
    audit(tx, actor, "memory.edit", f"memory:{number}", subject=memory.subject)
    return memory


def remove(tx: Tx, actor: Actor, number: int, *, within: str | None = None) -> Memory:
    """From a chat, `within` is its conversation: another's memory then looks like none at all."""
    memory = tx.get(Memory, number) if number.bit_length() < 64 else None
    if memory is None or (within is not None and memory.subject not in (within, GLOBAL)):
        raise NotFound("memory.not_found", id=number)
    if memory.subject != within:
        actor.require(Role.OWNER)
    tx.delete(memory)
    audit(tx, actor, "memory.delete", f"memory:{number}", subject=memory.subject)
    return memory


def recent(tx: Tx, subject: str | None, limit: int | None = None) -> list[Memory]:
    """Newest first, of one subject or of all."""
    query = select(Memory).order_by(Memory.id.desc()).limit(limit)
    return list(tx.scalars(query.filter_by(subject=subject_of(tx, subject)) if subject else query))


def known_in(tx: Tx, conversation: str) -> list[Known]:
    """Its own memories and the global ones: the most important first, then the newest."""
    return list(map(Known._make, tx.connection().execute(_KNOWN, {"subject": conversation}).all()))


@lru_cache(2 * MOST_A_SUBJECT)
def _terms(content: str) -> str:
    """As one string, which takes a tenth of the memory of a set."""
    return f" {' '.join(terms.of_text(content))} "


def matching(known: Sequence[Known], text: str) -> list[Known]:
    """Those that share a term with the text, best first."""
    held = [_terms(memory.content) for memory in known]
    scores = [0.0] * len(known)
    for word in Query.of(text).words:
        spaced = f" {word} "
        holders = [at for at, words in enumerate(held) if spaced in words]
        value = rarity(len(holders), len(known))
        for at in holders:
            scores[at] += value * (WEIGHTS.character if terms.is_character(word) else 1)
    best = sorted(range(len(known)), key=lambda at: -scores[at])
    return [known[at] for at in best if scores[at]]


def search(
    tx: Tx, subject: str | None, text: str, limit: int, *, own_only: bool = False
) -> list[Memory]:
    """Among what a conversation knows, global memories included; with no subject, among all."""
    if subject and not own_only:
        known = known_in(tx, subject_of(tx, subject))
    else:
        among = _ALL.where(Memory.subject == subject_of(tx, subject)) if subject else _ALL
        known = list(map(Known._make, tx.execute(among)))
    return [row for found in matching(known, text)[:limit] if (row := tx.get(Memory, found.id))]
