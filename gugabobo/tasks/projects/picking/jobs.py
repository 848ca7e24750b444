"""The two jobs that search for work and take what they find.

A `tick` searches one project's sources. A `scan` searches one repository for work handed over.
"""

from collections.abc import Sequence

from gugabobo import maintenance
from gugabobo.config.policy import Project
from gugabobo.db import Json, Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Job
from gugabobo.messaging import outbox
from gugabobo.plumbing import short_hash
from gugabobo.policy import current
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, sources, ticks
from gugabobo.tasks.projects.picking import cards, picker, replies
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.tables import HandledTrigger, ProjectTick, TickOutcome

Taken = list[tuple[str, int]]
"""The source and the id of each new task."""


async def tick(services: Services, job: Job) -> None:
    policy = current(services)
    project = policy.projects.get(job.args["project"])
    if not project or not project.enabled:
        return None
    search = Search(services, policy, project.repo, project)
    plans: list[Plan] = []
    held = await services.db.read(obstacle, services, project)
    if not held or held[0] != TickOutcome.PAUSED:
        await _tend(search, project)
    if not held:
        plans = await picker.pick(search, project, early=job.args.get("early", False))
        plans = [p.model_copy(update={"by_hand": job.args.get("by_hand", False)}) for p in plans]

    def finish(tx: Tx) -> None:
        if skip := held or obstacle(tx, services, project):
            upkeep = [note for note in search.notes if note["reason"] == "cleared"]
            row = ticks.record(tx, project.id, skip[0], [*upkeep, skip[1]])
        else:
            row = _record(tx, search, _take(tx, search, plans))
        job.result = {"tick_id": row.id}

    return await job.commit(finish)


async def scan(services: Services, job: Job) -> None:
    search = Search(services, current(services), job.args["repo"])
    paused = await services.db.read(maintenance.paused, services.settings)
    wanted = not paused and search.policy.agents_for(search.name)
    plans = await picker.handed_over(search) if wanted else []

    def finish(tx: Tx) -> None:
        # A scan comes every minute, so it leaves a record only when it has something new to say.
        if (taken := _take(tx, search, plans)) or _has_news(tx, search):
            _record(tx, search, taken)

    await job.commit(finish)


def obstacle(tx: Tx, services: Services, project: Project) -> tuple[TickOutcome, Json] | None:
    if maintenance.paused(tx, services.settings):
        return TickOutcome.PAUSED, {"source": "", "reason": "paused"}
    if task_id := assignments.busy_with(tx, project.id):
        return TickOutcome.BUSY, {"source": "", "reason": "busy", "task": task_id}
    return None


async def _tend(search: Search, project: Project) -> None:
    for config in project.sources:
        search.source = config.type
        try:
            await sources.source(config.type).tend(search, config)
        except Refusal as refusal:
            await search.source_failed(refusal)


def _take(tx: Tx, search: Search, plans: Sequence[Plan]) -> Taken:
    services, taken = search.services, []
    for plan in plans:
        search.source = plan.source
        # Anyone can open an issue that a template labels. It is found again when there is room.
        if not plan.trusted and not plan.comment_id and cards.too_many(tx, search.name):
            search.note("too_many_cards", name=plan.name)
            continue
        if plan.key:
            if tx.get(HandledTrigger, plan.key):
                continue
            tx.insert(HandledTrigger(key=plan.key))
        try:
            if plan.trusted:
                taken.append((plan.source, assignments.accept(tx, services, search.policy, plan)))
            else:
                cards.ask_owners(tx, services, search.policy, plan)
        except Refusal as refusal:
            search.decline(plan, refusal)
    replies.queue(tx, search)
    if search.cursor:
        tx.merge(search.cursor)
    if taken:
        assignments.dispatch(tx, services, search.policy)
    _tell_faults(tx, search)
    return taken


def _has_news(tx: Tx, search: Search) -> bool:
    if not search.notes:
        return False
    return all(last.notes != search.notes for last in ticks.recent(tx, 1, _recorded_as(search)))


def _recorded_as(search: Search) -> str:
    return search.project.id if search.project else search.name


def _record(tx: Tx, search: Search, taken: Taken) -> ProjectTick:
    outcome = TickOutcome.PICKED if taken else TickOutcome.IDLE
    row = ticks.record(tx, _recorded_as(search), outcome, search.notes)
    if taken:
        row.source, row.task_id = taken[0]
    return row


def _tell_faults(tx: Tx, search: Search) -> None:
    """Each cause once a day, however many projects it stops."""
    services, name = search.services, _recorded_as(search)
    for note in search.notes:
        if note["reason"] == "refused":
            key = "projects.not_started" if "name" in note else "projects.source_failed"
            words = note["cause"] if "repo" in note else services.text(key, project=name, **note)
            topic = f"source:{tx.now.date()}:{short_hash(note['cause'])}"
            outbox.notify_owners_once(tx, services.settings, words, topic=topic)
