"""Conversations, memories, people and what is sent to them."""

from collections.abc import Iterable

from fastapi import APIRouter, Response
from sqlalchemy import select

from gugabobo.chat.conversations import conversation_of, person_in, resolve
from gugabobo.chat.memory import memories as store
from gugabobo.chat.memory import search
from gugabobo.chat.memory.tables import Conversation, Message
from gugabobo.db import Json, Tx
from gugabobo.locales import Catalog, terms
from gugabobo.messaging import Address
from gugabobo.messaging.tables import DeliveryStatus
from gugabobo.web.api import conversations, memories, outgoing, people
from gugabobo.web.api.conversations import Name
from gugabobo.web.api.shapes import Words
from gugabobo.web.dashboard.rendering import ROOT, page
from gugabobo.web.paging import ActivityPaging, Paging
from gugabobo.web.visit import Visit

router = APIRouter(prefix=ROOT)
MOST_HITS = 50


def _title(tx: Tx, text: Catalog, conversation: str) -> str:
    person = person_in(tx, conversation)
    return (person and person.display_name) or terms.subject(text, conversation)


def _titles(tx: Tx, text: Catalog, names: Iterable[str]) -> dict[str, str]:
    return {name: _title(tx, text, name) for name in names}


def _about(tx: Tx, text: Catalog, name: str) -> Json:
    name = resolve(tx, name)
    return {"name": name, "title": _title(tx, text, name), "state": tx.get(Conversation, name)}


@router.get("/chat")
async def chat(visit: Visit, paging: Paging) -> Response:
    actor = visit.actor
    name = conversation_of(actor, Address(platform=actor.platform, chat_id=actor.user_id))
    rows = await conversations.list_messages(visit, paging, name)
    return await page(visit, "chat", rows=rows, paging=paging, name=name)


@router.get("/conversations")
async def conversation_list(visit: Visit, paging: ActivityPaging) -> Response:
    def previews(tx: Tx) -> list[tuple[Conversation, str, str | None]]:
        last = select(Message.content)
        return [
            (
                row,
                _title(tx, visit.text, row.id),
                tx.scalar(last.filter_by(conversation_id=row.id, position=row.size - 1)),
            )
            for row in paging.rows(tx, select(Conversation))
        ]

    return await page(visit, "conversations", rows=await visit.db.read(previews), paging=paging)


@router.get("/conversations/{name}")
async def conversation(visit: Visit, paging: Paging, name: Name, q: Words = "") -> Response:
    rows = (
        await visit.db.read(search.messages, name, q, MOST_HITS)
        if q
        else await conversations.list_messages(visit, paging, name)
    )
    about = await visit.db.read(_about, visit.text, name)
    return await page(visit, "conversation", rows=rows, paging=paging, **about)


@router.get("/conversations/{name}/context")
async def context(visit: Visit, name: Name, q: Words = "") -> Response:
    shown = await conversations.get_context(visit, name, q)
    about = await visit.db.read(_about, visit.text, name)
    return await page(visit, "context", shown=shown, **about)


@router.get("/memories")
async def memory_list(visit: Visit, paging: Paging, q: Words = "", subject: str = "") -> Response:
    rows = (
        await memories.search_memories(visit, q, subject, MOST_HITS)
        if q
        else await memories.list_memories(visit, paging, subject)
    )
    titles = await visit.db.read(_titles, visit.text, {row.subject for row in rows})
    return await page(visit, "memories", rows=rows, titles=titles, paging=paging, store=store)


@router.get("/summaries")
async def summaries(visit: Visit, paging: ActivityPaging) -> Response:
    rows = await conversations.list_summaries(visit, paging)
    titles = await visit.db.read(_titles, visit.text, {row["conversation_id"] for row in rows})
    return await page(visit, "summaries", rows=rows, titles=titles, paging=paging)


@router.get("/people")
async def accounts(visit: Visit, paging: Paging) -> Response:
    rules, rows = await people.list_rules(visit), await people.list_accounts(visit, paging)
    return await page(visit, "people", rules=rules, rows=rows, paging=paging)


@router.get("/drafts")
async def drafts(visit: Visit, paging: Paging) -> Response:
    rows = await outgoing.list_drafts(visit, paging)
    return await page(visit, "drafts", rows=rows, paging=paging)


@router.get("/deliveries")
async def deliveries(
    visit: Visit, paging: Paging, status: DeliveryStatus | None = None
) -> Response:
    rows = await outgoing.list_deliveries(visit, paging, status)
    return await page(visit, "deliveries", rows=rows, paging=paging)
