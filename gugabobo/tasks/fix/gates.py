"""The two cards that a coding task may wait for: before it starts, and before it pushes."""

from gugabobo import approvals
from gugabobo.approvals import Approval
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.jobs import Job
from gugabobo.locales import Catalog
from gugabobo.messaging import Document, Outbound, outbox
from gugabobo.plumbing import one_line, sha256_of
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.brief import unattended
from gugabobo.tasks.fix import improvements
from gugabobo.tasks.fix.improvements import PLAN_CARD, PUSH_CARD
from gugabobo.tasks.fix.tables import Improvement, PlanStatus, RunnerStatus
from gugabobo.tasks.tables import Task, TaskStatus


def _fingerprint(kind: str, state: Improvement) -> str:
    shown = f"{state.start_sha} {state.patch}" if kind == PUSH_CARD else str(state.brief)
    return sha256_of(shown)


def _ask(
    tx: Tx, settings: Settings, kind: str, state: Improvement, words: str, attached: Document | None
) -> None:
    text, task = Catalog(settings.language), tx.require(Task, state.task_id)
    summary = text(f"fixes.summary_{kind}", name=task.name, title=one_line(task.title, 80))
    card = approvals.request(
        tx,
        settings,
        kind,
        state.subject,
        fingerprint=_fingerprint(kind, state),
        summary=summary,
        payload={"improvement_id": state.id, "text": words},
    )
    if attached:
        file = Outbound(text=summary, document=attached)
        outbox.notify_owners(tx, settings, file, topic=card.attachment_topic)
    message = approvals.question(text, card, f"❓ {summary}\n{words}")
    outbox.notify_owners(tx, settings, message, topic=card.topic)
    task.status = TaskStatus.WAITING
    records.note(tx, task.id, "awaiting_approval", card=card.id)


def ask_to_start(tx: Tx, settings: Settings, state: Improvement) -> None:
    """The owner sees every word that the agent would get, including what GitHub's page hides."""
    brief, text = improvements.brief_of(state), Catalog(settings.language)
    whole = "\n\n".join(material.text for material in brief.material)
    shown, attached = approvals.excerpt(text, whole, f"issue-{brief.number}.txt")
    words = text(
        "fixes.plan_card",
        url=brief.trigger.url,
        user=brief.trigger.user,
        why=one_line(brief.why),
        text=shown,
    )
    _ask(tx, settings, PLAN_CARD, state, words, attached)


def ask_to_push(tx: Tx, settings: Settings, state: Improvement, words: str, patch: str) -> None:
    state.inspected = True
    state.brief = unattended(state.brief)
    improvements.move(tx, state, RunnerStatus.AWAITING_APPROVAL)
    _ask(tx, settings, PUSH_CARD, state, words, Document(name=f"{state.id}.diff", text=patch))


def _holds(tx: Tx, settings: Settings, card: Approval | None, state: Improvement) -> bool:
    return bool(
        card
        and approvals.in_force(tx, settings, card)
        and card.fingerprint == _fingerprint(card.kind, state)
    )


def may_push(tx: Tx, settings: Settings, state: Improvement) -> bool:
    return _holds(tx, settings, approvals.live(tx, PUSH_CARD, state.subject), state)


async def decided(services: Services, job: Job) -> None:
    settings = services.settings

    def act(tx: Tx) -> None:
        card = tx.require(Approval, job.args["approval_id"])
        state = tx.require(Improvement, card.payload["improvement_id"])
        if tx.require(Task, state.task_id).status != TaskStatus.WAITING:
            return
        if approvals.keep_or_void(tx, settings, card) and _holds(tx, settings, card, state):
            improvements.go(tx, state)
        else:
            state.approval_status = PlanStatus.REJECTED
            improvements.cancel(tx, settings, state.task_id)

    await job.commit(act)
