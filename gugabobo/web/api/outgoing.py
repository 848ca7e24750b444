"""Drafts, and what was sent."""

from fastapi import APIRouter
from sqlalchemy import tuple_

from gugabobo.chat.drafts import decisions
from gugabobo.chat.drafts.tables import Draft
from gugabobo.db import Json, Tx
from gugabobo.messaging.tables import IS_NOTICE, Delivery, DeliveryStatus
from gugabobo.people.accounts import owner_accounts
from gugabobo.web.api.shapes import Done, Id, extended, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["outgoing messages"])
Drafted = extended("Draft", shape(Draft, "details", "report_to", "status"), status=str)


@router.get("/outbound-drafts", response_model=many(Drafted))
async def list_drafts(visit: Visit, paging: Paging) -> list[Json]:
    return await visit.db.read(
        lambda tx: [
            row.as_dict() | {"status": row.state(tx.now)} for row in paging.newest(tx, Draft)
        ]
    )


@router.post("/outbound-drafts/{id}/withdraw")
async def withdraw_draft(visit: Visit, id: Id) -> Done:
    """Only its author can confirm a draft, in the conversation where it was made."""
    draft = await visit.db.write(decisions.withdraw, visit.settings, visit.actor, id)
    return Done(detail=await visit.db.read(decisions.outcome, visit.settings, draft))


@router.get("/deliveries", response_model=many(shape(Delivery)))
async def list_deliveries(
    visit: Visit, paging: Paging, status: DeliveryStatus | None = None
) -> list[Delivery]:
    return await visit.db.read(paging.newest, Delivery, status=status)


@router.get("/owner-notifications", response_model=many(shape(Delivery)))
async def list_notifications(visit: Visit, paging: Paging) -> list[Delivery]:
    """Cards and notices: what the bot sent to an owner unasked."""

    def page(tx: Tx) -> list[Delivery]:
        owners = tuple_(Delivery.platform, Delivery.chat_id).in_(owner_accounts(tx, visit.settings))
        return paging.newest(tx, Delivery, IS_NOTICE, owners)

    return await visit.db.read(page)
