"""Watches the bot's own pull requests for conflicts, red CI and reviews, and has them mended."""

import logging
from dataclasses import dataclass

from sqlalchemy import func, select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github import Unavailable
from gugabobo.github.models import Review, ReviewComment
from gugabobo.jobs import Job, JobKind
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.services import Services
from gugabobo.tasks.brief import Material, Trigger
from gugabobo.tasks.fix import improvements, revisions
from gugabobo.tasks.fix.tables import Repair
from gugabobo.tasks.posts import is_dismissal, those_by_writers

log = logging.getLogger(__name__)
LOOK = JobKind("repairs.look", "github", max_attempts=1)
ORDERS = {
    "ci": "Its CI fails, as the logs show. Mend the cause.",
    "conflict": "Its base branch has been merged in. Resolve every conflict, keeping both intents.",
    "review": "A maintainer has reviewed it. Do what the review asks, where it asks for something.",
}
MOST_LOGS = 3


@dataclass(frozen=True)
class Trouble:
    kind: str
    cause: str
    """Names it, so that it is worked on once."""
    material: Material | None = None


def ours(tx: Tx) -> list[PullRequest]:
    """Not proposals, which hold no code to repair."""
    shipped = select(PullRequest).filter_by(status=PullStatus.OPEN, rejected=False)
    return [pull for pull in tx.scalars(shipped) if pull.is_our_code]


async def look(services: Services, job: Job) -> None:
    for pull in await services.db.read(ours):
        handled = await services.db.read(_handled, pull)
        if handled is None:
            continue
        try:
            troubles = await _troubles(services, pull, handled)
        except (Refusal, Unavailable) as error:
            log.warning("Cannot look at %s: %s", pull.name, error)
            continue
        if troubles:
            await job.save(_repair, services.settings, pull.id, troubles)


def _handled(tx: Tx, pull: PullRequest) -> set[str] | None:
    """None while an agent is at work on it."""
    if improvements.under_way(tx, pull.repo, pull.number):
        return None
    return set(tx.scalars(select(Repair.cause).filter_by(pull_request_id=pull.id)))


async def _troubles(services: Services, pull: PullRequest, handled: set[str]) -> list[Trouble]:
    """Those of the most pressing kind. Once a person has pushed, CI and conflicts are theirs."""
    repo, seen = services.github.repo(pull.repo), await pulls.look(services, pull.repo, pull.number)
    sha = seen.pull.head_sha
    if not seen.pull.is_open:
        return []
    if sha == pull.built_sha:
        if seen.pull.mergeable is False and f"conflict:{sha}" not in handled:
            return [Trouble("conflict", f"conflict:{sha}")]
        red = [c for c in seen.checks if c.state == "failure" and c.name in seen.standing.names]
        if red and f"ci:{sha}" not in handled:
            logs = [f"{c.name}\n{await repo.failure_log(c)}" for c in red[:MOST_LOGS]]
            output = Material(source="CI logs", text=services.redact("\n\n".join(logs)))
            return [Trouble("ci", f"ci:{sha}", output)]
    return await _asked_in_reviews(services, pull, handled)


async def _asked_in_reviews(
    services: Services, pull: PullRequest, handled: set[str]
) -> list[Trouble]:
    repo, me = services.github.repo(pull.repo), await services.github.identity()
    comments = await repo.review_comments(pull.number)
    findings = {c.id for c in comments if me.is_me(c.author)}
    said: list[tuple[str, ReviewComment | Review, str]] = [
        (f"comment:{c.id}", c, f"{c.path}:{c.line or c.original_line}: {c.body}")
        for c in comments
        if not (c.in_reply_to_id in findings and is_dismissal(c.body))
    ]
    said += [
        (f"review:{review.id}", review, review.body)
        for review in await repo.reviews(pull.number)
        if review.body and review.state in ("CHANGES_REQUESTED", "COMMENTED")
    ]
    fresh = [post for cause, post, _ in said if cause not in handled and not me.is_me(post.author)]
    counted = await those_by_writers(repo, fresh)
    return [
        Trouble(
            "review",
            cause,
            Material(source=f"review by {post.author}", text=services.redact(words)),
        )
        for cause, post, words in said
        if post in counted
    ]


def _repair(tx: Tx, settings: Settings, pull_id: int, troubles: list[Trouble]) -> None:
    pull, kind = tx.require(PullRequest, pull_id), troubles[0].kind
    if not pull.is_live or improvements.under_way(tx, pull.repo, pull.number):
        return
    material = [trouble.material for trouble in troubles if trouble.material]
    attempts = select(func.count(Repair.improvement_id.distinct()))
    used = tx.scalar(attempts.filter_by(pull_request_id=pull.id)) or 0
    made = None
    if used < settings.fix_max_pull_repairs:
        made = revisions.start(
            tx, pull, Trigger(type=kind, url=pull.url), ORDERS[kind], material
        ).id
    elif settings.fix_max_pull_repairs:
        spent = Catalog(settings.language)("fixes.repairs_spent", name=pull.name, url=pull.url)
        outbox.notify_owners_once(tx, settings, spent, topic=f"pull:{pull.id}:repairs")
    if kind == "review":
        pull.corrections = [*pull.corrections, *(item.text for item in material)]
    tx.add_all(
        Repair(pull_request_id=pull.id, cause=t.cause, improvement_id=made) for t in troubles
    )
