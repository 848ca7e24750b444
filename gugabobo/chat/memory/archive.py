"""Messages as JSON Lines, out and in."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from sqlalchemy import select

from gugabobo.chat.conversations import person_in, resolve, resolve_or_create
from gugabobo.chat.memory import history, merge, secrets, window
from gugabobo.chat.memory.tables import Conversation, Message
from gugabobo.chat.memory.transcript import is_left_out
from gugabobo.config import Settings
from gugabobo.db import Database, Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit
from gugabobo.people.tables import Account

LONGEST_CONTENT = 1_000_000
LONGEST_NAME = 200
PAGE = 5000


def _tidy(value: object) -> object:
    return value.replace("\0", "").strip() if isinstance(value, str) else value


def _role(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _basic_form(value: object) -> object:
    """Pydantic would take ISO 8601's `20250302` for a count of seconds."""
    return datetime.fromisoformat(str(value)) if re.match(r"\d{8}(T|$)", str(value)) else value


class Line(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    conversation_id: Annotated[
        str, Field(min_length=1, max_length=LONGEST_NAME), BeforeValidator(_tidy)
    ]
    role: Annotated[Literal["user", "assistant"], BeforeValidator(_role)]
    name: Annotated[str | None, Field(max_length=LONGEST_NAME), BeforeValidator(_tidy)] = None
    content: str = Field(max_length=LONGEST_CONTENT)
    created_at: Annotated[datetime | None, BeforeValidator(_basic_form)] = None
    left_out: bool = False


def _portable(tx: Tx, conversation: str) -> str:
    """A private chat goes by its account: in another database, its number is someone else's."""
    if not (person := person_in(tx, conversation)):
        return conversation
    accounts = select(Account).filter_by(person_id=person.id).order_by(Account.platform)
    account = tx.scalar(accounts)
    return f"{account.platform}:user:{account.user_id}" if account else conversation


def export(db: Database, settings: Settings, conversation: str | None) -> Iterator[str]:
    """A page to a transaction, so that a slow reader holds none open."""
    with db.transaction(write=False) as tx:
        sizes = select(Conversation.id, Conversation.size).order_by(Conversation.id)
        if conversation:
            sizes = sizes.filter_by(id=tx.require(Conversation, resolve(tx, conversation)).id)
        pages = [(name, at) for name, size in tx.execute(sizes) for at in range(0, size, PAGE)]
    fields = select(
        *(getattr(Message, name) for name in Line.model_fields if name != "left_out"), Message.wire
    )
    for name, start in pages:
        page = (Message.conversation_id == name, Message.position.between(start, start + PAGE - 1))
        with db.transaction(write=False) as tx:
            rows = tx.execute(fields.where(*page).order_by(Message.position)).mappings().all()
            named = {"conversation_id": _portable(tx, name)}
        for row in rows:
            at = row["created_at"].astimezone(settings.timezone)
            line = {**row, **named, "created_at": at.isoformat()}
            if is_left_out(line.pop("wire")):
                line["left_out"] = True
            yield json.dumps(line, ensure_ascii=False)


def parse(settings: Settings, lines: Iterable[bytes]) -> list[Line]:
    """Every line, checked and without secrets, before anything is written."""
    redact = secrets.masker(settings)
    parsed = []
    for number, raw in enumerate(lines, 1):
        try:
            if not (text := raw.decode("utf-8-sig").strip()):
                continue
            line = Line.model_validate_json(text)
        except UnicodeDecodeError:
            raise Refusal("memory.not_utf8", line=number) from None
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"].replace(" line 1", "")])
            raise Refusal("memory.bad_line", line=number, cause=cause) from None
        if line.created_at and not 1900 < line.created_at.year < 2200:
            raise Refusal("memory.bad_line", line=number, cause=f"created_at: {line.created_at}")
        if line.created_at and not line.created_at.tzinfo:
            line.created_at = line.created_at.replace(tzinfo=settings.timezone)
        line.content = redact(line.content.replace("\0", ""))
        line.name = line.name and redact(line.name)
        parsed.append(line)
    return parsed


def _unseen(tx: Tx, conversation: str, lines: list[Line]) -> Iterator[Line]:
    """Counted, because a person may well say the same thing twice in one second."""
    stored = select(Message.role, Message.name, Message.content, Message.created_at)
    rows = tx.execute(stored.where(Message.conversation_id == conversation)).all()
    have = Counter(map(tuple, rows))
    have.update((role, name, content, None) for role, name, content, _ in rows)
    for line in lines:
        key = (line.role, line.name or "", line.content, line.created_at)
        if have[key]:
            have[key] -= 1
        else:
            yield line


def _said(settings: Settings, conversation: str, line: Line) -> history.Said:
    named = line.name and line.role == "user" and ":group:" in conversation
    text = f"{line.name}: {line.content}" if named else line.content
    text = Catalog(settings.language)("prompt.left_out") if line.left_out else text
    # Providers refuse a message with nothing in it.
    wire = [{"role": line.role, "content": text if text.strip() else "…"}]
    return history.Said(line.role, "import", "", line.name or "", line.content, wire)


def store(tx: Tx, settings: Settings, actor: Actor, lines: list[Line]) -> int:
    """Adds the lines that are not there already, each at its place in time, and counts them."""
    actor.require(Role.OWNER)
    names = dict.fromkeys(line.conversation_id for line in lines)
    meant = {name: resolve_or_create(tx, settings, name) for name in names}
    grouped = defaultdict(list)
    for line in lines:
        grouped[meant[line.conversation_id]].append(line)
    added, now = 0, tx.now.astimezone(settings.timezone)
    for conversation, its_lines in grouped.items():
        if not (new := list(_unseen(tx, conversation, its_lines))):
            continue
        new.sort(key=lambda line: line.created_at or now)
        state = window.state_of(tx, conversation)
        for start in range(0, len(new), PAGE):
            batch = enumerate(new[start : start + PAGE], state.size + start)
            rows = [
                _said(settings, conversation, line).row(conversation, at, line.created_at or now)
                for at, line in batch
            ]
            tx.connection().execute(history.INSERT, rows)
        merge.put_in_order(tx, state)
        audit(tx, actor, "messages.import", conversation, messages=len(new))
        added += len(new)
    return added
