"""What an owner can ask for: a tick now, an agent on one item, a pause, a lock's release."""

from gugabobo import maintenance
from gugabobo.config.policy import Policy, Project
from gugabobo.config.policy.choices import Choices
from gugabobo.db import Tx
from gugabobo.errors import NotFound, Refusal
from gugabobo.jobs import enqueue, schedule_lane, switches
from gugabobo.jobs.queue import ensure
from gugabobo.people import Actor, Role, audit
from gugabobo.people.roles import OPERATOR
from gugabobo.services import Services
from gugabobo.tasks.projects import assignments, kinds
from gugabobo.tasks.projects.naming import item_named
from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.running import ending
from gugabobo.tasks.projects.tables import Assignment, Stage
from gugabobo.tasks.projects.terms import not_in, terms
from gugabobo.tasks.tables import item_name


def project_named(policy: Policy, name: str) -> Project:
    if project := policy.projects.get(name.lower()):
        return project
    raise not_in(policy, "projects.unknown_project", name, policy.projects)


def request_tick(tx: Tx, actor: Actor, policy: Policy, name: str) -> int:
    """Gives the job's id. Its result has the `tick_id`."""
    actor.require(Role.OWNER)
    if not (project := project_named(policy, name)).enabled:
        raise Refusal("projects.disabled", name=project.id)
    audit(tx, actor, "project.run", project.id)
    args = {"project": project.id, "by_hand": actor == OPERATOR}
    return ensure(tx, kinds.TICK, args, lane=schedule_lane(f"project:{project.id}"))


async def plan_item(
    services: Services, policy: Policy, actor: Actor, words: str, agent: str | None
) -> Plan:
    """Only reads. The text is frozen here."""
    actor.require(Role.OWNER)
    repo, number = item_named(words)
    choices = Choices.model_construct(agent=agent.lower() if agent else None)
    terms(policy, services.settings, repo, choices)
    search = Search(services, policy, repo, source="owner")
    if not (issue := await search.repo.issue(number)).is_open:
        raise Refusal("projects.item_closed", name=item_name(repo, number))
    waits = actor == OPERATOR
    return await items.plan(
        search,
        issue,
        by_owner=True,
        user=actor.label,
        choices=choices,
        by_hand=waits,
        announce=not waits,
    )


def check_free(tx: Tx, services: Services, plan: Plan) -> None:
    maintenance.require_running(tx, services.settings)
    assignments.require_free(tx, plan)


def hand_over(
    tx: Tx, services: Services, policy: Policy, actor: Actor, plan: Plan
) -> tuple[int, int]:
    """Gives the ids of the task, and of the job that starts it if its agent is free."""
    actor.require(Role.OWNER)
    check_free(tx, services, plan)
    task_id = assignments.accept(tx, services, policy, plan)
    audit(tx, actor, "task.requested", plan.name, task_id=task_id)
    return task_id, enqueue(tx, kinds.SWEEP) or 0


def set_paused(tx: Tx, services: Services, actor: Actor, *, paused: bool) -> str:
    """Nothing new starts; what is running goes on to its end. Gives what to tell the owner."""
    actor.require(Role.OWNER)
    switches.turn(tx, switches.MAINTENANCE, on=not paused)
    audit(tx, actor, "maintenance.paused" if paused else "maintenance.resumed", "all")
    state = "paused" if paused else "still_disabled" if services.settings.disabled else "resumed"
    return services.text(f"projects.{state}")


def release(tx: Tx, services: Services, actor: Actor, project: str) -> int:
    """Cancels the task that holds the lock, so that two never run together. Gives its id."""
    actor.require(Role.OWNER)
    held = (lock for lock in assignments.locks(tx) if lock["project"] == project.lower())
    if not (lock := next(held, None)):
        raise NotFound("projects.not_locked", name=project)
    task_id: int = lock["task_id"]
    ending.cancel(tx, services, task_id, services.text("projects.stop_released"))
    tx.require(Assignment, task_id).stage = Stage.RELEASED
    audit(tx, actor, "project.released", lock["project"], task_id=task_id)
    return task_id
