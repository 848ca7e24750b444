"""People and their roles."""

from fastapi import APIRouter

from gugabobo.db import Json, Tx
from gugabobo.people import access
from gugabobo.people.accounts import actor_for
from gugabobo.people.tables import Account
from gugabobo.web.api.shapes import Body, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["people"])


class NewRule(Body):
    subject: str
    role: str


@router.get("/accounts", response_model=many(shape(Account, "wrong_codes", "wrong_code_at")))
async def list_accounts(visit: Visit, paging: Paging) -> list[Json]:
    """Everyone who has spoken to the bot, with the role that they have now."""

    def page(tx: Tx) -> list[Json]:
        return [
            row.as_dict() | {"role": actor_for(tx, visit.settings, row.platform, row.user_id).role}
            for row in paging.newest(tx, Account)
        ]

    return await visit.db.read(page)


@router.get("/access-rules")
async def list_rules(visit: Visit) -> list[access.Rule]:
    """Owners, trusted and blocked people, and blocked groups."""
    return await visit.db.read(access.rules, visit.settings)


@router.post("/access-rules")
async def set_rule(visit: Visit, body: NewRule) -> access.Rule:
    """`subject` is like `qq:123` or `telegram:group:-456`."""
    return await visit.db.write(
        access.set_role, visit.settings, visit.actor, body.subject, body.role
    )
