"""What a webhook event brings forward. It starts no task: a scan still reads GitHub and decides."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from gugabobo import maintenance
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.jobs import Schedule, schedule_lane
from gugabobo.jobs.queue import ensure
from gugabobo.plumbing import pick
from gugabobo.policy import current
from gugabobo.policy.sync import config_repository
from gugabobo.services import Services
from gugabobo.tasks.projects import kinds

SCANS = {
    "issues": ("handovers:{repo}", "assignments", "issues"),
    "issue_comment": ("handovers:{repo}", "assignments"),
    "pull_request": ("handovers:{repo}", "assignments", "review"),
}
"""The schedules that each event concerns."""


def bring_forward(
    tx: Tx, services: Services, schedules: Iterable[Schedule], event: str, payload: Any
) -> list[str]:
    """Gives the names of the schedules."""
    repo = _text(payload, "repository", "full_name").lower()
    wanted = {name.format(repo=repo) for name in SCANS.get(event, ())}
    if event == "push" and repo == config_repository(services.settings.policy):
        wanted.add("policy")
    if maintenance.paused(tx, services.settings):
        wanted &= {"policy", "assignments"}
    elif _text(payload, "action") == "labeled":
        wanted |= _projects_with(services, repo, _text(payload, "label", "name"))
    chosen = [s for s in schedules if s.name in wanted and (not s.when or s.when(tx))]
    for schedule in chosen:
        early = {"early": True} if schedule.kind == kinds.TICK else {}
        ensure(tx, schedule.kind, schedule.args | early, lane=schedule_lane(schedule.name))
    return [schedule.name for schedule in chosen]


def _text(payload: Any, *path: str) -> str:
    return found if isinstance(found := pick(payload, *path), str) else ""


def _projects_with(services: Services, repo: str, label: str) -> set[str]:
    """Only a label that a project lists is reason to leave its schedule."""
    with suppress(Refusal):
        return {
            f"project:{project.id}"
            for project in current(services).projects.values()
            if project.repo == repo and label.casefold() in project.labels
        }
    return set()
