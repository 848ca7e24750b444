"""Long-term memories, the persona and the rules."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from gugabobo.chat import guidance
from gugabobo.chat.memory import memories
from gugabobo.chat.memory.tables import Memory
from gugabobo.db import Json
from gugabobo.web.api.shapes import Body, Delete, Done, Id, Text, Words, extended, many, shape
from gugabobo.web.paging import Limit, Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["memories"])


class NewMemory(Body):
    content: str
    subject: Annotated[str, Field(max_length=200)] = memories.GLOBAL
    memory_type: str | None = None
    importance: int | None = None


class MemoryChange(Body):
    content: str | None = None
    memory_type: str | None = None
    importance: int | None = None


class NewText(Body):
    text: str


@router.get("/memories", response_model=many(shape(Memory)))
async def list_memories(visit: Visit, paging: Paging, subject: str = "") -> list[Memory]:
    named = await visit.db.read(memories.subject_of, subject)
    return await visit.db.read(paging.newest, Memory, subject=named)


@router.get("/memories/search", response_model=many(shape(Memory)))
async def search_memories(
    visit: Visit, q: Words, subject: str = "", limit: Limit = 10
) -> list[Memory]:
    return await visit.db.read(memories.search, subject, q, limit)


@router.post("/memories", response_model=extended("NewlyKept", shape(Memory), detail=str))
async def add_memory(visit: Visit, body: NewMemory) -> Json:
    """`detail` warns of a subject that no chat will see."""
    memory = await visit.db.write(memories.add, visit.settings, visit.actor, **body.model_dump())
    return memory.as_dict() | {"detail": memories.warning(visit.services.text, memory.subject)}


@router.patch("/memories/{id}", response_model=shape(Memory))
async def edit_memory(visit: Visit, id: Id, body: MemoryChange) -> Memory:
    return await visit.db.write(memories.edit, visit.settings, visit.actor, id, **body.model_dump())


@router.post("/memories/{id}/delete")
async def delete_memory(visit: Visit, id: Id, body: Delete) -> Done:
    await visit.db.write(memories.remove, visit.actor, id)
    return Done(detail=visit.text("memory.deleted", id=id))


@router.get("/guidance/{name}")
async def get_guidance(visit: Visit, name: guidance.Name) -> Text:
    return Text(text=guidance.whole(visit.settings, name))


@router.put("/guidance/{name}")
async def replace_guidance(visit: Visit, name: guidance.Name, body: NewText) -> Text:
    """The audit log keeps the text that it held before."""
    await visit.db.write(guidance.replace, visit.settings, visit.actor, name, body.text)
    return await get_guidance(visit, name)
