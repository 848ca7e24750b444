"""More work on one of the bot's own pull requests, which an owner or `repairs` asks for."""

from collections.abc import Sequence

from gugabobo import maintenance
from gugabobo.approvals import ApprovalStatus
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit
from gugabobo.releases import answers, cards
from gugabobo.releases.tables import PullRequest
from gugabobo.tasks.brief import Material, Trigger
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.tables import Improvement
from gugabobo.tasks.tables import Task

REVISING = (
    "The working folder holds your earlier pull request for this task, which needs more work."
)


def start(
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
    if not pull.is_live:
        raise Refusal("releases.not_open", name=pull.name)
    if not pull.improvement_id:
        raise Refusal("fixes.not_ours", name=pull.name)
    if pull.is_proposal:
        raise Refusal("fixes.only_proposed", id=pull.improvement_id)
    reply = text("fixes.revising", name=pull.name)
    if (card := cards.live(tx, pull)) and card.status == ApprovalStatus.APPROVED:
        reply += answers.take_back(tx, text, actor, card)
    trigger = Trigger(type="revision", user=actor.label, url=pull.url)
    made = start(tx, pull, trigger, f"Its owner asks for this: {instruction}")
    pull.corrections = [*pull.corrections, instruction]
    audit(tx, actor, "improvement.revise", made.subject, pull=pull.name)
    return reply
