"""What a task says on GitHub: the claim with its progress, and the result."""

import re
import socket
from datetime import UTC

from gugabobo.github.text import defuse, fenced, fit, marker
from gugabobo.tasks import transcripts
from gugabobo.tasks.fix.tables import RunnerStatus
from gugabobo.tasks.projects import claims
from gugabobo.tasks.projects.running.snapshot import Run
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.tables import TaskAction, TaskStatus

MOST_STEPS = 20
LOG_CHARS = 20_000
STEPS = ("started", "agent_started", "agent_ended", "checking", "checked", "awaiting_approval")


def reporting(scope: Scope, run: Run) -> str:
    """A review is its own result, and has no steps to show."""
    return "minimal" if run.plan.review else scope.policy.rules.reporting


def claim(scope: Scope, run: Run) -> str:
    """The one comment that is edited in place."""
    text, level, task = scope.services.text, reporting(scope, run), run.task
    if level == "minimal" and not run.is_open:
        parts = [_result(scope, run)]
    else:
        profile = scope.policy.agents.get(task.agent)
        header = text(
            "projects.claim",
            id=task.id,
            agent=task.agent or "gugabobo",
            machine=socket.gethostname(),
            runtime=(profile and profile.runtime) or "auto",
            at=f"{task.created_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC",
        )
        parts = [header] if level == "minimal" else [header, _progress(scope, run)]
    if level == "verbose" and run.may_quote and (log := transcripts.log(scope.services, task.id)):
        tail = fenced(scope.services.redact(log)[-LOG_CHARS:])
        parts.append(f"<details><summary>{text('projects.log')}</summary>\n\n{tail}\n\n</details>")
    state = claims.State.RUNNING if run.is_open else claims.State.ENDED
    marks = claims.markers(task.id, run.assignment.token, run.plan, state, run.now)
    return fit("\n\n".join(parts), marks)


def _progress(scope: Scope, run: Run) -> str:
    text, events = scope.services.text, [event for event in run.events if event.name in STEPS]
    steps = (
        f"- `{event.created_at:%H:%M:%S}` {text(f'projects.step_{event.name}', **event.detail)}"
        for event in events[-MOST_STEPS:]
    )
    return "\n".join([f"**{text(f'projects.state_{run.task.status}')}**", "", *steps])


def result_id(run: Run) -> str:
    """A task that is retried ends again, and says so again."""
    return f"{run.assignment.token}.{sum(event.name == 'finished' for event in run.events)}"


def result(scope: Scope, run: Run) -> str:
    return fit(_result(scope, run), marker("result", result_id(run)))


def _result(scope: Scope, run: Run) -> str:
    services, task = scope.services, run.task
    lines = [
        services.text(f"projects.result_{task.status}", id=task.id, agent=task.agent or "gugabobo")
    ]
    stopped = run.detail("stopping", "cause") if task.status == TaskStatus.CANCELLED else ""
    if words := stopped or (task.summary if run.may_quote else ""):
        lines += ["", defuse(services.redact(words))]
    lines += [
        "",
        *(_action(scope, action) for action in run.actions if _worth_listing(run, action)),
    ]
    if task.outcome in (RunnerStatus.PR_OPEN, RunnerStatus.PUSHED):
        lines.append(f"- {services.text('sandbox.proof_' + run.detail('checked', 'proof'))}")
        if not run.plan.head_sha:
            lines.append(services.text("projects.result_branch", branch=run.branch))
    elif task.outcome == RunnerStatus.CHANGES_READY:
        lines.append(services.text("projects.result_unpushed"))
    return "\n".join(lines).strip()


def _worth_listing(run: Run, action: TaskAction) -> bool:
    about_this_page = (
        action.action in ("comment", "open-issue", "review") and action.number == run.task.number
    )
    return bool(action.refusal) or not about_this_page


def _action(scope: Scope, action: TaskAction) -> str:
    text = scope.services.text
    if action.refusal:
        # The name of a refused action is whatever the agent wrote.
        name = re.sub(r"[^\w-]", "", action.action)
        cause = defuse(action.refusal, markdown=False)
        return text("projects.result_refused", action=name, cause=cause)
    made = action.action in ("open-pr", "open-issue")
    return (
        f"- `{action.action}` {f'#{action.number}' if made else defuse(action.ref, markdown=False)}"
    )
