"""Running a project or one issue from the terminal."""

import asyncio
from typing import Annotated

import typer

from gugabobo import app
from gugabobo.cli.support import command
from gugabobo.cli.tasks import print_task
from gugabobo.cli.terminal import AsJson, print_json, say, show
from gugabobo.config.policy import Policy
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import terms
from gugabobo.people.roles import OPERATOR
from gugabobo.policy import current, sync
from gugabobo.services import Services
from gugabobo.tasks import records
from gugabobo.tasks.projects import control, ticks
from gugabobo.tasks.projects.picking import jobs, picker
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.running import briefs, watching
from gugabobo.tasks.projects.tables import ProjectTick
from gugabobo.tasks.tables import OPEN, TaskStatus

QUEUES = ("control", *app.MAINTENANCE_QUEUES)


@command
async def run(
    services: Services,
    target: str,
    agent: str | None = None,
    dry_run: Annotated[bool, typer.Option("--dry-run")] = False,
    as_json: AsJson = False,
) -> None:
    is_item = "/" in target
    if agent and not is_item:
        raise Refusal("projects.agent_needs_item")
    if dry_run:
        return await _dry_run(services, target, agent, as_json)
    if is_item:
        return await _run_item(services, target, agent, QUEUES, as_json)
    policy = await _in_force(services)
    job_id = await services.db.write(control.request_tick, OPERATOR, policy, target)
    result = await _follow(services, job_id, QUEUES)
    tick = await services.db.read(Tx.require, ProjectTick, result["tick_id"])
    if not as_json:
        say("\n".join(ticks.explain(services.text, note) for note in tick.notes))
    if tick.task_id:
        return await _show_task(services, tick.task_id, as_json)
    return print_json(tick) if as_json else None


@command
async def claim(
    services: Services,
    item: str,
    agent: str | None = None,
    wait: bool = True,
    as_json: AsJson = False,
) -> None:
    await _run_item(services, item, agent, QUEUES if wait else ("control", "github"), as_json)


async def _in_force(services: Services) -> Policy:
    return await sync.sync(services, OPERATOR) if services.settings.policy else current(services)


async def _run_item(
    services: Services, item: str, agent: str | None, queues: tuple[str, ...], as_json: bool
) -> None:
    policy = await _in_force(services)
    plan = await control.plan_item(services, policy, OPERATOR, item, agent)
    task_id, job_id = await services.db.write(control.hand_over, services, policy, OPERATOR, plan)
    await _follow(services, job_id, queues)
    await _show_task(services, task_id, as_json)


async def _follow(services: Services, job_id: int, queues: tuple[str, ...]) -> dict[str, int]:
    """With no server running, nothing else would look for a signal to stop."""

    def look_in(tx: Tx) -> None:
        tx.root_job = job_id
        watching.look_in(tx)

    async def watch() -> None:
        while True:
            await asyncio.sleep(services.settings.cancel_poll_seconds)
            await services.db.write(look_in)

    watcher = asyncio.create_task(watch())
    try:
        return (await app.run_here(services, job_id, queues)).result or {}
    finally:
        watcher.cancel()


async def _show_task(services: Services, task_id: int, as_json: bool) -> None:
    task = await services.db.read(records.detail, task_id)
    if as_json:
        print_json(task)
    else:
        print_task(services, task)
    if task["status"] not in (*OPEN, TaskStatus.DONE):
        raise typer.Exit(1)
    if task["status"] in OPEN and not as_json:
        status = terms.word(services.text, task["status"])
        say(services.text("projects.run_open", id=task_id, status=status))


async def _dry_run(services: Services, target: str, agent: str | None, as_json: bool) -> None:
    policy, text = await sync.preview(services), services.text
    if "/" in target:
        plans = [await control.plan_item(services, policy, OPERATOR, target, agent)]
        search = Search(services, policy, plans[0].repo.lower())
    else:
        project = control.project_named(policy, target)
        search = Search(services, policy, project.repo, project)
        if not project.enabled:
            search.refused(Refusal("projects.disabled", name=project.id))
        if obstacle := await services.db.read(jobs.obstacle, services, project):
            search.notes.append(obstacle[1])
        plans = [plan for plan in await picker.pick(search, project) if plan.trusted]
    shown = await briefs.preview(search, plans[0]) if plans else {}
    if as_json:
        return print_json({"notes": search.notes, **shown})
    for note in search.notes:
        say(ticks.explain(text, note))
    if shown:
        for part in ("task", "config"):
            say(text(f"projects.dry_{part}"))
            show(services, shown[part], list(shown[part]), as_json)
        say(f"{text('projects.dry_prompt')}\n{shown['prompt']}")
    return None
