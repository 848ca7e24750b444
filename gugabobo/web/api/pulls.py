"""Pull requests, and the cards on which owners decide."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import Field

from gugabobo import approvals
from gugabobo.approvals import Approval, ApprovalStatus
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github.models import Check
from gugabobo.releases import answers, diffs, pulls, references
from gugabobo.releases.polling import follow_everything
from gugabobo.releases.references import Reference
from gugabobo.releases.tables import PullRequest, PullStatus, Reflection
from gugabobo.web.api.shapes import Accepted, Approve, Body, Done, Id, Reject, Text, many, shape
from gugabobo.web.paging import Paging
from gugabobo.web.visit import Visit

router = APIRouter(tags=["pull requests"])


class Named(Body):
    reference: Annotated[str, Field(max_length=400, description="`owner/repo#N`, or its link.")]


class Merge(Body):
    confirm_text: Literal["MERGE"]
    sha: Annotated[str | None, Field(description="Unset, the commit on its latest card.")] = None
    base: Annotated[str | None, Field(description="With `sha`: the base branch you saw.")] = None


class Rejection(Reject):
    reason: Annotated[str, Field(max_length=2000)] = ""


@router.get("/prs", response_model=many(shape(PullRequest)))
async def list_pulls(
    visit: Visit, paging: Paging, status: PullStatus | None = None
) -> list[PullRequest]:
    return await visit.db.read(paging.newest, PullRequest, status=status)


@router.post("/prs", response_model=shape(PullRequest))
async def import_pull(visit: Visit, body: Named) -> PullRequest:
    """Follow a pull request that someone else opened. It gets a card."""
    pull = await references.resolve(visit.services, Reference.parse(body.reference))

    def follow(tx: Tx) -> PullRequest:
        answers.reconsider(tx, visit.actor, pull.id)
        answers.show(tx, visit.settings, pull.id)
        return tx.require(PullRequest, pull.id)

    return await visit.db.write(follow)


@router.post("/prs/sync-all", status_code=202)
async def sync_all(visit: Visit) -> Accepted:
    return Accepted(job_id=await visit.db.write(follow_everything))


@router.get("/prs/{id}", response_model=shape(PullRequest))
async def get_pull(visit: Visit, id: Id) -> PullRequest:
    return await visit.db.read(Tx.require, PullRequest, id)


@router.get("/prs/{id}/diff")
async def get_diff(visit: Visit, id: Id) -> Text:
    """From GitHub. Refused if the pull request has moved since it was last seen."""
    return Text(text=await diffs.read(visit.services, await get_pull(visit, id)))


@router.get("/prs/{id}/checks")
async def get_checks(visit: Visit, id: Id) -> list[Check]:
    pull = await get_pull(visit, id)
    return await visit.services.github.repo(pull.repo).checks(pull.head_sha)


@router.post("/prs/{id}/sync", status_code=202)
async def sync(visit: Visit, id: Id) -> Accepted:
    """Read its state and checks from GitHub, and merge it if it is approved and green."""
    return Accepted(job_id=await visit.db.write(pulls.follow, (await get_pull(visit, id)).id))


async def _resolved(visit: Visit, id: int, sha: str | None = None) -> int:
    pull = await get_pull(visit, id)
    reference = Reference(pull.number, pull.repo, sha)
    return (await references.resolve(visit.services, reference)).id


@router.post("/prs/{id}/approve-merge", status_code=202)
async def approve_merge(visit: Visit, id: Id, body: Merge) -> Accepted:
    """With no `sha`, a card that is new to the owners comes back as a 409, and is not approved."""
    pull_id, settings = await _resolved(visit, id, body.sha), visit.settings

    def approve(tx: Tx) -> Accepted | str:
        card, unseen = answers.card_to_approve(
            tx, settings, visit.actor, pull_id, body.sha, body.base
        )
        if unseen:
            return str(card.payload["text"])
        reply = answers.approve(tx, settings, visit.actor, card)
        return Accepted(job_id=pulls.follow(tx, pull_id), detail=reply)

    if isinstance(outcome := await visit.db.write(approve), str):
        raise HTTPException(409, visit.text("web.card_first", card=outcome))
    return outcome


@router.post("/prs/{id}/reject-merge", status_code=202)
async def reject_merge(visit: Visit, id: Id, body: Rejection) -> Accepted:
    """A pull request that the bot opened is closed."""
    pull_id, reason = await _resolved(visit, id), visit.services.redact(body.reason)

    def reject(tx: Tx) -> Accepted:
        reply = answers.reject_pull(tx, visit.settings, visit.actor, pull_id, reason)
        return Accepted(job_id=pulls.follow(tx, pull_id), detail=reply)

    return await visit.db.write(reject)


@router.post("/prs/{id}/withdraw-approval")
async def withdraw_approval(visit: Visit, id: Id) -> Done:
    def withdraw(tx: Tx) -> str:
        if not (card := answers.card_for(tx, visit.settings, id)):
            raise Refusal("releases.not_approved", summary=tx.require(PullRequest, id).name)
        return answers.withdraw(tx, visit.settings, visit.actor, card)

    return Done(detail=await visit.db.write(withdraw))


@router.get("/merge-authorizations", response_model=many(shape(Approval)))
async def list_merge_cards(
    visit: Visit, paging: Paging, status: ApprovalStatus | None = None
) -> list[Approval]:
    return await list_approvals(visit, paging, status, approvals.MERGE)


@router.get("/improvement-reflections", response_model=many(shape(Reflection)))
async def list_reflections(visit: Visit, paging: Paging) -> list[Reflection]:
    return await visit.db.read(paging.newest, Reflection)


@router.get("/approvals", response_model=many(shape(Approval)))
async def list_approvals(
    visit: Visit, paging: Paging, status: ApprovalStatus | None = None, kind: str = ""
) -> list[Approval]:
    return await visit.db.read(paging.newest, Approval, status=status, kind=kind)


@router.post("/approvals/{id}/approve", response_model=shape(Approval))
async def approve_card(visit: Visit, id: Id, body: Approve) -> Approval:
    """A stranger's issue, a handover or a gated push. Not a merge, and not a draft."""
    return await visit.db.write(
        approvals.decide_by_number, visit.settings, visit.actor, id, approve=True
    )


@router.post("/approvals/{id}/reject", response_model=shape(Approval))
async def reject_card(visit: Visit, id: Id, body: Reject) -> Approval:
    return await visit.db.write(
        approvals.decide_by_number, visit.settings, visit.actor, id, approve=False
    )
