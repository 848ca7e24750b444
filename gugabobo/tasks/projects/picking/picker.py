"""Which work comes next. It only reads, so a dry run is the same code."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from gugabobo.config.policy import Project
from gugabobo.errors import Refusal
from gugabobo.tasks.projects import sources
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan

MOST_PLANS = 50
MOST_CARDS = 5


async def pick(search: Search, project: Project, *, early: bool = False) -> list[Plan]:
    """From the first source that has work. What needs an owner's approval holds up nothing.

    A tick that a webhook brought forward is `early`.
    """
    plans: list[Plan] = []
    for config in project.sources:
        if early and config.waits_for_schedule:
            continue
        take = 1 if config.take == "first" else MOST_PLANS
        async with aclosing(_admitted(search, config.type, config)) as found:
            async for plan in found:
                waiting = [other for other in plans if not other.trusted]
                if plan.trusted or len(waiting) < MOST_CARDS:
                    plans.append(_noted(search, plan))
                if sum(other.trusted for other in plans) == take:
                    break
        if any(plan.trusted for plan in plans):
            break
    return plans


async def handed_over(search: Search) -> list[Plan]:
    """All that people have asked for in a repository."""
    plans: list[Plan] = []
    for name in sources.HANDED_OVER:
        plans += [_noted(search, plan) async for plan in _admitted(search, name, None)]
        if search.repo_missing:
            break
    return _joined(search, plans)


def _joined(search: Search, plans: list[Plan]) -> list[Plan]:
    """A label and a comment that ask one agent for one item are one request."""

    def work(plan: Plan) -> tuple[str, str]:
        return plan.subject, search.terms_of(plan).agent_id

    labels = {work(plan): plan.label for plan in plans if plan.label}
    joined, asked = [], set()
    for plan in plans:
        if plan.comment_id and plan.trusted and not plan.review and work(plan) not in asked:
            asked.add(work(plan))
            joined.append(plan.model_copy(update={"label": labels.get(work(plan), "")}))
        elif not (plan.label and work(plan) in asked):
            joined.append(plan)
    return joined


def _noted(search: Search, plan: Plan) -> Plan:
    search.note("chosen" if plan.trusted else "needs_approval", name=plan.name, title=plan.title)
    return plan


async def _admitted(search: Search, name: str, config: object) -> AsyncGenerator[Plan, None]:
    """A source's plans that the allowlists admit. One source's fault does not stop the next."""
    search.source, notes = name, len(search.notes)
    try:
        async with aclosing(sources.source(name).find(search, config)) as found:
            async for plan in found:
                try:
                    search.terms_of(plan)
                except Refusal as refusal:
                    search.decline(plan, refusal)
                else:
                    yield plan
    except Refusal as refusal:
        await search.source_failed(refusal)
    if search.project and len(search.notes) == notes:
        search.note("nothing")
