"""What should be deployed, what was, and what the owners hear of it."""

import re
from collections.abc import Collection

from sqlalchemy import select

from gugabobo.config import Settings
from gugabobo.config.bundled import bundled
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import outbox
from gugabobo.ops import release
from gugabobo.ops.deployment.tables import Deployment, DeploymentStatus
from gugabobo.people import Actor, Role, audit
from gugabobo.releases.tables import PullRequest
from gugabobo.services import Services

LONGEST_DETAIL = 2000
OUTCOMES = (DeploymentStatus.DEPLOYED, DeploymentStatus.FAILED)


def recent(tx: Tx, limit: int) -> list[Deployment]:
    return list(tx.scalars(select(Deployment).order_by(Deployment.id.desc()).limit(limit)))


def state(tx: Tx) -> Json:
    """The running revision, and the record that changed last."""
    latest = select(Deployment).order_by(Deployment.updated_at.desc(), Deployment.id.desc())
    last = tx.scalar(latest.limit(1))
    return {"revision": release.revision(), "latest": last and last.as_dict()}


def _record_of(tx: Tx, settings: Settings, revision: str) -> Deployment:
    """A short revision finds the record of the whole one."""
    here = {"environment": settings.deploy_environment}
    found = select(Deployment).filter_by(**here).order_by(Deployment.id.desc())
    return tx.scalar(found.where(Deployment.target_revision.startswith(revision))) or tx.insert(
        Deployment(
            **here, target_revision=revision, status=DeploymentStatus.PENDING, updated_at=tx.now
        )
    )


async def expect(services: Services, job: Job) -> None:
    def note(tx: Tx) -> None:
        pull = tx.require(PullRequest, job.args["pull_id"])
        if pull.merged_sha and pull.base_branch == services.settings.deploy_branch:
            _record_of(tx, services.settings, pull.merged_sha).pull_request_id = pull.id

    await job.commit(note)


def _outstanding(tx: Tx, settings: Settings) -> list[Deployment]:
    here = select(Deployment).filter_by(environment=settings.deploy_environment)
    return list(tx.scalars(here.where(Deployment.status.not_in(OUTCOMES))))


async def _carried_by(services: Services, revision: str) -> set[str]:
    """The waiting targets that are part of a revision, as far as a local repository can tell."""
    from gugabobo.ops.deployment import source

    waiting = await services.db.read(_outstanding, services.settings)
    folders = [*source.mirrors(services.settings).glob("*.git"), bundled(".git")]
    return {
        row.target_revision
        for folder in folders
        for row in waiting
        if folder.exists() and await source.contains(folder, revision, row.target_revision)
    }


async def report(
    services: Services, actor: Actor, status: DeploymentStatus, revision: str, detail: str = ""
) -> Deployment:
    """Saying the same twice tells the owners once."""
    actor.require(Role.OWNER)
    if not re.fullmatch("[0-9a-f]{7,64}", revision := revision.strip().lower()):
        raise Refusal("deployment.bad_revision")
    carried = await _carried_by(services, revision) if status == DeploymentStatus.DEPLOYED else ()
    detail = services.redact(detail)[:LONGEST_DETAIL]
    return await services.db.write(_store, services, actor, status, revision, detail, carried)


def _store(
    tx: Tx,
    services: Services,
    actor: Actor,
    status: DeploymentStatus,
    revision: str,
    detail: str,
    carried: Collection[str],
) -> Deployment:
    settings = services.settings
    record = _record_of(tx, settings, revision)
    is_news, revision = record.status != status, record.target_revision
    along = [row for row in _outstanding(tx, settings) if row.target_revision in carried]
    for row in (record, *along):
        if detail or row.status != status:
            row.detail = detail
        row.status, row.updated_at = status, tx.now
        row.deployed_revision = revision if status == DeploymentStatus.DEPLOYED else None
    audit(tx, actor, f"deployment.{status}", revision, environment=record.environment)
    if is_news and status in OUTCOMES:
        about = {"revision": revision[:7], "environment": record.environment, "detail": detail}
        words = services.text(f"deployment.{status}", **about).strip()
        outbox.notify_owners(tx, settings, words, topic=f"deployment:{record.id}")
    return record


async def record_current(services: Services, actor: Actor) -> Deployment:
    """For a deployment made by hand."""
    if not (revision := release.revision()):
        raise Refusal("deployment.no_revision")
    return await report(services, actor, DeploymentStatus.DEPLOYED, revision)
