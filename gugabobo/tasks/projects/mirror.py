"""A task's state as comments on GitHub. The database holds the truth."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import select

from gugabobo.config.policy import Grant
from gugabobo.db import Tx
from gugabobo.github.text import defuse, fence_for, fit, marker
from gugabobo.tasks.fix.tables import Improvement, RunnerStatus
from gugabobo.tasks.projects import assignments, claims, transcripts
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.tables import Assignment
from gugabobo.tasks.tables import OPEN, Task, TaskAction, TaskEvent, TaskStatus

MOST_STEPS = 20
LOG_CHARS = 20_000
STEPS = ("started", "agent_started", "agent_ended", "checking", "checked", "awaiting_approval")


@dataclass(frozen=True)
class Run:
    assignment: Assignment
    task: Task
    plan: Plan
    events: Sequence[TaskEvent]
    actions: Sequence[TaskAction]
    now: datetime
    branch: str

    @property
    def is_open(self) -> bool:
        return self.task.status in OPEN

    @property
    def may_quote(self) -> bool:
        """The agent's words go on GitHub only under its `comment` grant."""
        return self.plan.review or Grant.COMMENT in self.detail("claimed", "grant").split(",")

    def detail(self, event: str, key: str) -> str:
        found = (item.detail.get(key) for item in reversed(self.events) if item.name == event)
        return str(next(found, None) or "")


def read(tx: Tx, task_id: int) -> Run:
    events = select(TaskEvent).filter_by(task_id=task_id).order_by(TaskEvent.id)
    actions = select(TaskAction).filter_by(task_id=task_id).order_by(TaskAction.id)
    loaded = assignments.load(tx, task_id)
    branch = tx.scalar(select(Improvement.branch_name).filter_by(task_id=task_id)) or ""
    return Run(*loaded, tx.scalars(events).all(), tx.scalars(actions).all(), tx.now, branch)


def fenced(text: str) -> str:
    fence = fence_for(text)
    return f"{fence}\n{text}\n{fence}"


def reporting(look: Look, run: Run) -> str:
    """A review is its own result, and has no steps to show."""
    return "minimal" if run.plan.review else look.policy.rules.reporting


def claim(look: Look, run: Run) -> str:
    """The one comment that is edited in place."""
    text, level, task = look.services.text, reporting(look, run), run.task
    if level == "minimal" and not run.is_open:
        parts = [_result(look, run)]
    else:
        profile = look.policy.agents.get(task.agent)
        header = text(
            "projects.claim",
            id=task.id,
            agent=task.agent or "gugabobo",
            machine=socket.gethostname(),
            runtime=(profile and profile.runtime) or "auto",
            at=f"{task.created_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC",
        )
        parts = [header] if level == "minimal" else [header, _progress(look, run)]
    if level == "verbose" and run.may_quote and (log := transcripts.log(look.services, task.id)):
        tail = fenced(look.services.redact(log)[-LOG_CHARS:])
        parts.append(f"<details><summary>{text('projects.log')}</summary>\n\n{tail}\n\n</details>")
    state = claims.State.RUNNING if run.is_open else claims.State.ENDED
    marks = claims.markers(task.id, run.assignment.token, run.plan, state, run.now)
    return fit("\n\n".join(parts), marks)


def _progress(look: Look, run: Run) -> str:
    text, events = look.services.text, [event for event in run.events if event.name in STEPS]
    steps = (
        f"- `{event.created_at:%H:%M:%S}` {text(f'projects.step_{event.name}', **event.detail)}"
        for event in events[-MOST_STEPS:]
    )
    return "\n".join([f"**{text(f'projects.state_{run.task.status}')}**", "", *steps])


def result_id(run: Run) -> str:
    """A task that is retried ends again, and says so again."""
    return f"{run.assignment.token}.{sum(event.name == 'finished' for event in run.events)}"


def result(look: Look, run: Run) -> str:
    return fit(_result(look, run), marker("result", result_id(run)))


def _result(look: Look, run: Run) -> str:
    services, task = look.services, run.task
    lines = [
        services.text(f"projects.result_{task.status}", id=task.id, agent=task.agent or "gugabobo")
    ]
    stopped = run.detail("stopping", "cause") if task.status == TaskStatus.CANCELLED else ""
    if words := stopped or (task.summary if run.may_quote else ""):
        lines += ["", defuse(services.redact(words))]
    lines += ["", *(_action(look, action) for action in run.actions if _worth_listing(run, action))]
    if task.outcome in (RunnerStatus.PR_OPEN, RunnerStatus.PUSHED):
        lines.append(f"- {services.text('sandbox.proof_' + run.detail('checked', 'proof'))}")
        if not run.plan.head_sha:
            lines.append(services.text("projects.result_branch", branch=run.branch))
    return "\n".join(lines).strip()


def _worth_listing(run: Run, action: TaskAction) -> bool:
    about_this_page = (
        action.action in ("comment", "open-issue", "review") and action.number == run.task.number
    )
    return bool(action.refusal) or not about_this_page


def _action(look: Look, action: TaskAction) -> str:
    text = look.services.text
    if action.refusal:
        # The name of a refused action is whatever the agent wrote.
        name = re.sub(r"[^\w-]", "", action.action)
        cause = defuse(action.refusal, markdown=False)
        return text("projects.result_refused", action=name, cause=cause)
    made = action.action in ("open-pr", "open-issue")
    return (
        f"- `{action.action}` {f'#{action.number}' if made else defuse(action.ref, markdown=False)}"
    )
