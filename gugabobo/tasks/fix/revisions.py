"""More work on the bot's own pull requests: what an owner asks for, and repairs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from gugabobo import maintenance
from gugabobo.approvals import ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github import Unavailable
from gugabobo.jobs import Job, JobKind
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import answers, cards, pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.services import Services
from gugabobo.tasks.brief import Material, Trigger
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement, Repair
from gugabobo.tasks.posts import is_dismissal
from gugabobo.tasks.tables import Feedback, FeedbackStatus, Task

log = logging.getLogger(__name__)
LOOK = JobKind("repairs.look", "github", max_attempts=1)
REVISING = (
    "The working folder holds your earlier pull request for this task, which needs more work."
)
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


def _start(
    tx: Tx, pull: PullRequest, trigger: Trigger, orders: str, material: Sequence[Material] = ()
) -> Improvement:
    """With the agent, grant and limits of the task that opened the pull request."""
    first = tx.require(Improvement, pull.improvement_id or 0)
    brief = improvements.brief_of(first)
    # Without these, a repair could undo what was asked for in an earlier revision.
    asked = [Material(source="asked for earlier", text=words) for words in pull.corrections]
    changes = {
        "repo": pull.repo,
        "number": pull.number,
        "on_pull": True,
        "merge_base": trigger.type == "conflict",
        "trigger": trigger,
        "instructions": f"{brief.instructions}\n\n{REVISING} {orders}",
        "material": (*brief.material, *material, *asked),
        "by_hand": trigger.type == "revision",
        "announce": True,
        "revises": True,
    }
    project = tx.require(Task, first.task_id).project
    source = "revision" if trigger.type == "revision" else "repair"
    made = improvements.create(tx, brief.model_copy(update=changes), source=source, project=project)
    improvements.go(tx, made)
    return made


def revise(tx: Tx, settings: Settings, actor: Actor, pull_id: int, instruction: str) -> str:
    """Gives the reply. The new commit brings a new card."""
    actor.require(Role.OWNER)
    maintenance.require_running(tx, settings)
    pull, text = tx.require(PullRequest, pull_id), Catalog(settings.language)
    if pull.status != PullStatus.OPEN or pull.rejected:
        raise Refusal("releases.not_open", name=pull.name)
    if not pull.improvement_id:
        raise Refusal("fixes.not_ours", name=pull.name)
    if tx.require(Improvement, pull.improvement_id).pr_number != pull.number:
        raise Refusal("fixes.only_proposed", id=pull.improvement_id)
    reply = text("fixes.revising", name=pull.name)
    if (card := cards.live(tx, pull)) and card.status == ApprovalStatus.APPROVED:
        reply += answers.take_back(tx, text, actor, card)
    trigger = Trigger(type="revision", user=actor.label, url=pull.url)
    made = _start(tx, pull, trigger, f"Its owner asks for this: {instruction}")
    pull.corrections = [*pull.corrections, instruction]
    audit(tx, actor, "improvement.revise", made.subject, pull=pull.name)
    return reply


def ours(tx: Tx) -> list[PullRequest]:
    """Not proposals, which hold no code to repair."""
    shipped = select(PullRequest).filter_by(status=PullStatus.OPEN, rejected=False)
    shipped = shipped.join(Improvement, Improvement.id == PullRequest.improvement_id)
    return list(tx.scalars(shipped.where(Improvement.pr_number == PullRequest.number)))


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
    if improvements.busy_with(tx, pull.repo, pull.number):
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
    me, comments = await services.github.identity(), await repo.review_comments(pull.number)
    findings = {c.id for c in comments if me.is_me(c.author)}
    said = [
        (f"comment:{c.id}", c.author, f"{c.path}:{c.line or c.original_line}: {c.body}")
        for c in comments
        if not (c.in_reply_to_id in findings and is_dismissal(c.body))
    ] + [
        (f"review:{review.id}", review.author, review.body)
        for review in await repo.reviews(pull.number)
        if review.body and review.state in ("CHANGES_REQUESTED", "COMMENTED")
    ]
    return [
        Trouble("review", cause, Material(source=f"review by {who}", text=services.redact(words)))
        for cause, who, words in said
        if cause not in handled and not me.is_me(who) and await repo.can_write(who)
    ]


def _repair(tx: Tx, settings: Settings, pull_id: int, troubles: list[Trouble]) -> None:
    pull, kind = tx.require(PullRequest, pull_id), troubles[0].kind
    if pull.status != PullStatus.OPEN or improvements.busy_with(tx, pull.repo, pull.number):
        return
    material = [trouble.material for trouble in troubles if trouble.material]
    attempts = select(func.count(Repair.improvement_id.distinct()))
    made = None
    if (
        tx.scalar(attempts.filter_by(pull_request_id=pull.id)) or 0
    ) < settings.fix_max_pull_repairs:
        made = _start(tx, pull, Trigger(type=kind, url=pull.url), ORDERS[kind], material).id
    elif settings.fix_max_pull_repairs:
        spent = Catalog(settings.language)("fixes.repairs_spent", name=pull.name, url=pull.url)
        outbox.notify_owners_once(tx, settings, spent, topic=f"pull:{pull.id}:repairs")
    if kind == "review":
        pull.corrections = [*pull.corrections, *(item.text for item in material)]
    tx.add_all(
        Repair(pull_request_id=pull.id, cause=t.cause, improvement_id=made) for t in troubles
    )


async def pull_ended(services: Services, job: Job) -> None:
    """Work on a pull request stops with it. Its feedback is resolved by a merge, or else is new."""

    def record(tx: Tx) -> None:
        pull = tx.require(PullRequest, job.args["pull_id"])
        later = select(Task.id).filter_by(repo=pull.repo, number=pull.number)
        for task_id in tx.scalars(later.where(Task.source.in_(("revision", "repair")))).all():
            improvements.cancel(tx, services.settings, task_id)
        first = tx.require(Improvement, pull.improvement_id or 0)
        if not first.feedback_id or first.pr_number != pull.number:
            return
        feedback = tx.require(Feedback, first.feedback_id)
        plans = select(Improvement.id).filter_by(feedback_id=feedback.id)
        if pull.status == PullStatus.MERGED:
            feedback.status = FeedbackStatus.RESOLVED
        elif feedback.status == FeedbackStatus.TRIAGED and max(tx.scalars(plans)) == first.id:
            feedback.status = FeedbackStatus.NEW

    await job.commit(record)
