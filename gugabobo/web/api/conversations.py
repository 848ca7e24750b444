"""Messages, conversations, their summaries, and what the model is shown of them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel
from sqlalchemy import select

from gugabobo.chat import guidance, local
from gugabobo.chat.conversations import resolve
from gugabobo.chat.memory import context, history, search, summaries
from gugabobo.chat.memory.tables import Conversation, Message
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.web.api.shapes import (
    Accepted,
    Body,
    Clear,
    Delete,
    Done,
    Id,
    Words,
    extended,
    many,
    shape,
)
from gugabobo.web.paging import ActivityPaging, Limit, Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["conversations"])
SEARCHED_AT_ONCE = 25
Name = Annotated[str, Path(max_length=200, description="Like `qq:user:123`.")]
Said = shape(Message, *({*Message.__table__.c.keys()} - {column.key for column in history.SHOWN}))


class Saying(Body):
    message: str


class NewSummary(Body):
    summary: str


class Summary(BaseModel):
    conversation_id: str
    summary: str
    messages_covered: int
    updated_at: datetime | None


class Context(BaseModel):
    instructions: str
    history: list[Json]
    recalled: str


@router.post("/chat", status_code=202)
async def chat(visit: Visit, body: Saying) -> Accepted:
    """Talk to the bot as an owner. The job's `result` has the `reply`."""
    if not body.message.strip():
        raise Refusal("chat.empty")
    return Accepted(job_id=await local.submit(visit.services, visit.actor, body.message))


@router.get("/messages", response_model=many(Said))
async def list_messages(visit: Visit, paging: Paging, conversation_id: str = "") -> list[Message]:
    def page(tx: Tx) -> list[Message]:
        if not conversation_id:
            return paging.newest(tx, Message)
        within = select(Message).filter_by(conversation_id=resolve(tx, conversation_id))
        return paging.rows(tx, within, Message.position)

    return await visit.db.read(page)


@router.get("/messages/search", response_model=many(extended("Hit", Said, score=float)))
async def search_messages(
    visit: Visit, paging: ActivityPaging, q: Words, conversation_id: str = "", limit: Limit = 10
) -> list[Json]:
    """Best first. With no conversation, a page covers 25 of them, the most lately active first."""
    if conversation_id:
        return await visit.db.read(search.messages, conversation_id, q, limit)

    def page(tx: Tx) -> list[Json]:
        among = paging.rows(tx, select(Conversation), SEARCHED_AT_ONCE)
        return search.everywhere(tx, visit.actor, q, limit, among)

    return await visit.db.read(page)


@router.get("/messages/{id}", response_model=Said)
async def get_message(visit: Visit, id: Id) -> Message:
    return await visit.db.read(Tx.require, Message, id)


@router.get("/conversations", response_model=many(shape(Conversation, "edition", "indexed")))
async def list_conversations(visit: Visit, paging: ActivityPaging) -> list[Conversation]:
    """The most lately active first."""
    return await visit.db.read(paging.rows, select(Conversation))


@router.get("/conversations/{name}/context")
async def get_context(visit: Visit, name: Name, q: Words = "") -> Context:
    """What the model would be sent along with the message `q`."""
    past = await context.gather(visit.services, await visit.db.read(resolve, name), q, guest=False)
    instructions = guidance.instructions(visit.settings)
    return Context(instructions=instructions, history=past.history, recalled=past.recalled)


@router.post("/conversations/{name}/clear")
async def clear(visit: Visit, name: Name, body: Clear) -> Done:
    """Delete its messages and summary for good. Its memories stay."""
    count = await visit.db.write(history.clear, visit.actor, name)
    return Done(detail=visit.text("memory.cleared", count=count))


@router.get("/summaries", response_model=list[Summary])
async def list_summaries(visit: Visit, paging: ActivityPaging) -> list[Json]:
    summarised = select(Conversation).where(Conversation.summary != "")
    return [summaries.shown(state) for state in await visit.db.read(paging.rows, summarised)]


@router.get("/summaries/{name}", response_model=Summary)
async def get_summary(visit: Visit, name: Name) -> Json:
    return await visit.db.read(summaries.get, name)


@router.put("/summaries/{name}", response_model=Summary)
async def set_summary(visit: Visit, name: Name, body: NewSummary) -> Json:
    return await visit.db.write(summaries.put, visit.settings, visit.actor, name, body.summary)


@router.post("/summaries/{name}/delete")
async def delete_summary(visit: Visit, name: Name, body: Delete) -> Done:
    await visit.db.write(summaries.remove, visit.actor, name)
    return Done(detail=visit.text("memory.summary_deleted", conversation=name))
