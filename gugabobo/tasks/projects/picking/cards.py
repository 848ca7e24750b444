"""Work that starts only on an owner's word. The card holds the very text that would be run."""

from datetime import timedelta

from gugabobo import approvals
from gugabobo.approvals import HANDOVER, Approval, ApprovalStatus
from gugabobo.config.policy import Policy
from gugabobo.config.policy.grants import names
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import Outbound, outbox
from gugabobo.plumbing import short_hash
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, labels
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import scope_of
from gugabobo.tasks.projects.terms import terms

MOST_OPEN = 10
"""The issue scan needs no such limit: each of its cards takes a verdict, within the budget."""


def request(
    tx: Tx, services: Services, policy: Policy, plan: Plan, lasts: timedelta | None = None
) -> tuple[Approval, Outbound]:
    text, allowed = services.text, terms(policy, services.settings, plan.repo, plan.choices)
    agent = allowed.agent_id or None
    # A later policy may narrow what was shown, but never widen it.
    shown = plan.choices.model_copy(update={"agent": agent, "grant": allowed.grant})
    plan = plan.model_copy(update={"choices": shown})
    approval = approvals.request(
        tx,
        services.settings,
        HANDOVER,
        plan.subject,
        fingerprint=short_hash(plan.model_dump_json()),
        summary=services.redact(f"{plan.name} {plan.title}"),
        payload=plan.model_dump(mode="json"),
        lasts=lasts,
    )
    whole = services.redact(
        "\n\n".join(f"[{name}]\n{words}" for name, words in plan.material.items())
    )
    words = text(
        "projects.card_asked" if plan.trusted else "projects.card_unvouched",
        name=plan.name,
        url=plan.url,
        agent=agent or "gugabobo",
        grant=", ".join(names(allowed.grant)) or "-",
    )
    excerpt, attached = approvals.excerpt(text, whole, f"{plan.number}.txt")
    return approval, approvals.question(text, approval, f"{words}\n\n{excerpt}", attached)


def too_many(tx: Tx, repo: str) -> bool:
    waiting = approvals.open_cards(tx, HANDOVER)
    return sum(card.subject.startswith(f"{repo}#") for card in waiting) >= MOST_OPEN


def ask_owners(tx: Tx, services: Services, policy: Policy, plan: Plan) -> None:
    approval, card = request(tx, services, policy, plan)
    outbox.notify_owners(tx, services.settings, card, topic=approval.topic)


async def decided(services: Services, job: Job) -> None:
    card = await services.db.read(Tx.require, Approval, job.args["approval_id"])
    scope = scope_of(services, plan := Plan.model_validate(card.payload))
    stands = await services.db.read(approvals.in_force, services.settings, card)
    if not stands and card.status != ApprovalStatus.VOID:
        await labels.take_back(scope, plan)

    def start(tx: Tx) -> None:
        approval = tx.require(Approval, job.args["approval_id"])
        if not approvals.keep_or_void(tx, services.settings, approval):
            return
        approval.status = ApprovalStatus.USED
        try:
            assignments.require_free(tx, plan)
            assignments.accept(tx, services, scope.policy, plan)
            assignments.dispatch(tx, services, scope.policy)
        except Refusal as refusal:
            cause = refusal.render(services.text)
            words = services.text("projects.not_started", name=plan.name, cause=cause)
            outbox.notify_owners(tx, services.settings, words, topic=f"handover:{approval.id}")

    await job.commit(start)
