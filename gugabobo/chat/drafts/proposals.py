"""Checks what a tool asks for, and shows the owner exactly that, in words that no model wrote."""

import asyncio
import json
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial

from gugabobo import approvals
from gugabobo.chat import guidance
from gugabobo.chat.drafts import glitter
from gugabobo.chat.drafts.tables import Draft, DraftKind
from gugabobo.chat.exchange import Exchange
from gugabobo.chat.phrases import narrow
from gugabobo.config.platforms import platforms
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.messaging import Button, Document, Outbound, outbox
from gugabobo.people import Role
from gugabobo.plumbing import sha256_of

LASTS = timedelta(minutes=10)
MOST_MESSAGE_CHARS = 8000
MOST_SHOWN_CHARS = 2500
"""Longer guidance is attached to the card as a file."""
MOST_IN_A_TURN = 10


@dataclass(frozen=True)
class Proposal:
    kind: DraftKind
    recipient: str
    content: str
    details: Json

    @property
    def fingerprint(self) -> str:
        return sha256_of(json.dumps(asdict(self), sort_keys=True))


def message(exchange: Exchange, name: str, recipient: str, content: str, *, is_group: bool) -> None:
    services, title = exchange.services, platforms()[name].title
    if (channel := services.channels.get(name)) is None:
        raise Refusal("drafts.no_channel", platform=title)
    if (to := channel.address_of(narrow(recipient).strip(), is_group=is_group)) is None:
        raise Refusal("drafts.bad_recipient", platform=title, recipient=recipient[:80])
    if not 0 < len(content := services.redact(content.strip())) <= MOST_MESSAGE_CHARS:
        raise Refusal("drafts.bad_content", most=MOST_MESSAGE_CHARS)
    key = "drafts.to_group" if to.is_group else "drafts.to_user"
    recipient = services.text(key, platform=title, id=to.chat_id)
    _stage(exchange, Proposal(DraftKind.MESSAGE, recipient, content, to.model_dump()))


def guidance_edit(exchange: Exchange, name: str, content: str) -> None:
    settings = exchange.services.settings
    content = guidance.checked(settings, name, content)
    details = {"replaces": sha256_of(guidance.whole(settings, name))}
    _stage(exchange, Proposal(DraftKind.GUIDANCE, name, content, details))


async def file_transfer(exchange: Exchange, peer: str, path: str) -> None:
    settings = exchange.services.settings
    glitter.require_program()
    address = glitter.address_of(settings, narrow(peer))
    parcel = await asyncio.to_thread(glitter.inspect, settings, path)
    content = exchange.services.text(
        "drafts.parcel", path=parcel.name, files=parcel.files, size=parcel.size
    )
    details = {"path": parcel.name, "stamp": parcel.stamp}
    _stage(exchange, Proposal(DraftKind.FILE, address, content, details))


def _stage(exchange: Exchange, proposal: Proposal) -> None:
    exchange.actor.require(Role.OWNER)
    key = (approvals.DRAFT, proposal.fingerprint)
    if exchange.others_of_kind(key) >= MOST_IN_A_TURN:
        raise Refusal("drafts.too_many", most=MOST_IN_A_TURN)
    exchange.effects[key] = partial(_create, exchange, proposal)


def _create(exchange: Exchange, proposal: Proposal, tx: Tx) -> None:
    actor, where, text = exchange.actor, exchange.message.address, exchange.services.text
    draft = Draft(
        **asdict(proposal),
        conversation_id=exchange.conversation,
        actor_platform=actor.platform,
        actor_user_id=actor.user_id,
        report_to=None if actor.person_id is None else where.model_dump(),
        expires_at=tx.now + LASTS,
    )
    tx.insert(draft)
    approval = approvals.request(
        tx,
        exchange.services.settings,
        approvals.DRAFT,
        f"draft:{draft.id}",
        fingerprint=proposal.fingerprint,
        summary=text("drafts.summary", id=draft.id),
        lasts=LASTS,
        only=(actor.person_id, exchange.conversation),
    )
    draft.approval_id = approval.id
    if draft.report_to:
        outbox.send(tx, where, _card(exchange, draft), topic=approval.topic)
    else:
        exchange.send(tx, _card(exchange, draft))


def _card(exchange: Exchange, draft: Draft) -> Outbound:
    text, content, document = exchange.services.text, draft.content, None
    if draft.kind == DraftKind.GUIDANCE and len(content) > MOST_SHOWN_CHARS:
        document = Document(name=draft.recipient, text=content)
        content = text("drafts.attached", chars=len(content))
    heading = text(f"drafts.heading_{draft.kind}", id=draft.id, recipient=draft.recipient)
    answers = (text(key, id=draft.id) for key in ("drafts.confirm", "drafts.cancel"))
    words = text("drafts.card", heading=heading, content=content.rstrip(), id=draft.id)
    return Outbound(
        text=words + exchange.how_to_reply,
        buttons=tuple(Button(label=answer, data=answer) for answer in answers),
        document=document,
    )
