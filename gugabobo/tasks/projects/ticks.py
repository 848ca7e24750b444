"""The jobs that look for work, and the record that each look leaves."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from gugabobo import maintenance
from gugabobo.config.policy import Project
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.locales import Catalog
from gugabobo.messaging import outbox
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, cards, declining, picker, sources
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan, digest
from gugabobo.tasks.projects.tables import HandledTrigger, ProjectTick, TickOutcome

KEPT = timedelta(days=90)


async def tick(services: Services, job: Job) -> None:
    policy = current(services)
    project = policy.projects.get(job.args["project"])
    if not project or not project.enabled:
        return None
    look = Look(services, policy, project.repo, project)
    plans: list[Plan] = []
    held = await services.db.read(obstacle, services, project)
    if not held or held[0] != TickOutcome.PAUSED:
        await _tend(look, project)
    if not held:
        plans = await picker.pick(look, project, early=job.args.get("early", False))
        plans = [p.model_copy(update={"by_hand": job.args.get("by_hand", False)}) for p in plans]

    def finish(tx: Tx) -> None:
        row: ProjectTick | None
        if skip := held or obstacle(tx, services, project):
            upkeep = [note for note in look.notes if note["reason"] == "cleared"]
            row = _record(tx, project.id, skip[0], [*upkeep, skip[1]])
        else:
            row = _take(tx, look, project.id, plans, always=True)
        job.result = {"tick_id": row and row.id}

    return await job.commit(finish)


async def scan(services: Services, job: Job) -> None:
    look = Look(services, current(services), job.args["repo"])
    paused = await services.db.read(maintenance.paused, services.settings)
    plans = (
        [] if paused or not look.policy.agents_for(look.name) else await picker.handed_over(look)
    )
    await job.commit(_take, look, look.name, plans, always=False)


def obstacle(tx: Tx, services: Services, project: Project) -> tuple[TickOutcome, Json] | None:
    if maintenance.paused(tx, services.settings):
        return TickOutcome.PAUSED, {"source": "", "reason": "paused"}
    if task_id := assignments.busy_with(tx, project.id):
        return TickOutcome.BUSY, {"source": "", "reason": "busy", "task": task_id}
    return None


async def _tend(look: Look, project: Project) -> None:
    for config in project.sources:
        look.source = config.type
        try:
            await sources.source(config.type).tend(look, config)
        except Refusal as refusal:
            look.refused(refusal)


def _take(
    tx: Tx, look: Look, name: str, plans: Sequence[Plan], *, always: bool
) -> ProjectTick | None:
    """A scan comes every minute, so it leaves a record only when it has something new to say."""
    services, taken = look.services, []
    for plan in plans:
        look.source = plan.source
        # Anyone can open an issue that a template labels. It is found again when there is room.
        if not plan.trusted and not plan.comment_id and cards.too_many(tx, look.name):
            look.note("too_many_cards", name=plan.name)
            continue
        if plan.key:
            if tx.get(HandledTrigger, plan.key):
                continue
            tx.insert(HandledTrigger(key=plan.key))
        try:
            if plan.trusted:
                taken.append((plan.source, assignments.accept(tx, services, look.policy, plan)))
            else:
                cards.ask_owners(tx, services, look.policy, plan)
        except Refusal as refusal:
            look.decline(plan, refusal)
    declining.queue(tx, look)
    if look.cursor:
        tx.merge(look.cursor)
    if taken:
        assignments.dispatch(tx, services, look.policy)
    _tell_faults(tx, services, name, look.notes)
    if not always and not taken:
        earlier = recent(tx, 1, name) if look.notes else []
        if not look.notes or (earlier and earlier[0].notes == look.notes):
            return None
    row = _record(tx, name, TickOutcome.PICKED if taken else TickOutcome.IDLE, look.notes)
    if taken:
        row.source, row.task_id = taken[0]
    return row


def _record(tx: Tx, name: str, outcome: TickOutcome, notes: list[Json]) -> ProjectTick:
    tx.execute(delete(ProjectTick).where(ProjectTick.created_at < tx.now - KEPT))
    return tx.insert(ProjectTick(project=name, outcome=outcome, notes=notes, created_at=tx.now))


def _tell_faults(tx: Tx, services: Services, name: str, notes: list[Json]) -> None:
    """Each cause once a day, however many projects it stops."""
    for note in notes:
        if note["reason"] == "refused":
            words = services.text("projects.source_failed", project=name, **note)
            topic = f"source:{tx.now.date()}:{digest(note['cause'])}"
            outbox.notify_owners_once(tx, services.settings, words, topic=topic)


def recent(
    tx: Tx, limit: int, project: str | None = None, *, skips: bool = False
) -> list[ProjectTick]:
    rows = select(ProjectTick).order_by(ProjectTick.id.desc()).limit(limit)
    if project:
        rows = rows.filter_by(project=project.lower())
    if skips:
        rows = rows.where(ProjectTick.outcome != TickOutcome.PICKED)
    return list(tx.scalars(rows))


def explain(text: Catalog, note: Json) -> str:
    words = text(f"projects.note_{note['reason']}", **note)
    return f"{note['source']}: {words}" if note["source"] else words
