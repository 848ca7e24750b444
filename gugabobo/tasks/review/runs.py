"""Asking for reviews, and the record of each run."""

from sqlalchemy import func, select

from gugabobo.db import Json, Tx
from gugabobo.github.models import Pull
from gugabobo.jobs import JobKind, control, enqueue
from gugabobo.jobs.tables import UNFINISHED, JobRow
from gugabobo.people import Actor, Role, audit
from gugabobo.tasks import organisation, records
from gugabobo.tasks.review.tables import (
    REVIEWED,
    UNDER_WAY,
    CodeReviewRun,
    PublishedFinding,
    RunStatus,
)
from gugabobo.tasks.tables import Outcome, TaskEvent, TaskKind, TaskStatus

SCAN = organisation.Scan(JobKind("review.scan", "github", max_attempts=2), schedule="review")
RESUME = JobKind("review.resume", "github")
GIVE_UP = JobKind("review.failed")
PULL = JobKind("review.pull", "github", max_attempts=3, on_failure=GIVE_UP)
FROM_SCAN = "review-scan"

_TASK_STATUS = {
    RunStatus.FAILED: TaskStatus.FAILED,
    RunStatus.CANCELLED: TaskStatus.CANCELLED,
}


def request_review(
    tx: Tx,
    repository_id: int,
    repo: str,
    number: int,
    sha: str,
    title: str,
    *,
    source: str,
    request: str = "",
    instructions: str = "",
    model: str = "",
    agent: str = "",
    task_id: int | None = None,
) -> CodeReviewRun:
    """The run for a commit, which is queued unless it is under way or done.

    A commit gets one review, and one more for each distinct `request`, such as `comment:123`.
    `model` is a LiteLLM id that replaces the code chain. The caller has checked who is asking.
    """
    identity = {
        "repository_id": repository_id,
        "pr_number": number,
        "head_sha": sha,
        "request": request,
    }
    owner, _, name = repo.partition("/")
    if run := tx.scalar(select(CodeReviewRun).filter_by(**identity)):
        run.github_owner, run.github_repo = owner, name
        if run.status not in (*REVIEWED, *UNDER_WAY):
            queue(tx, run)
        return run
    if not task_id:
        task = records.create(tx, TaskKind.REVIEW, repo, number, title, source=source, agent=agent)
        task_id = task.id
    run = CodeReviewRun(
        **identity,
        github_owner=owner,
        github_repo=name,
        instructions=instructions,
        requested_model=model,
        task_id=task_id,
    )
    queue(tx, tx.insert(run))
    return run


def request_for(tx: Tx, pull: Pull, *, source: str, request: str = "") -> CodeReviewRun:
    commit = (pull.repository_id, pull.repository, pull.number, pull.head_sha)
    return request_review(tx, *commit, pull.title, source=source, request=request)


def request_by_hand(tx: Tx, actor: Actor, pull: Pull, *, again: bool = False) -> CodeReviewRun:
    actor.require(Role.OWNER)
    audit(tx, actor, "review.request", f"{pull.repository}#{pull.number}", sha=pull.head_sha)
    request = f"again:{tx.now.timestamp()}" if again else ""
    return request_for(tx, pull, source="manual", request=request)


def queue(tx: Tx, run: CodeReviewRun) -> None:
    _wait(tx, run, RunStatus.QUEUED)
    lane = f"review:{run.repository_id}:{run.pr_number}"
    run.job_id = enqueue(tx, PULL, {"run_id": run.id}, lane=lane, subject=f"review:{run.id}") or 0


def _wait(tx: Tx, run: CodeReviewRun, status: RunStatus) -> None:
    run.status = status
    records.requeue(tx, run.task_id)


def follow_retry(tx: Tx, retried: JobRow) -> None:
    if retried.kind == PULL.name:
        _wait(tx, tx.require(CodeReviewRun, retried.args["run_id"]), RunStatus.QUEUED)


def start(tx: Tx, run_id: int) -> CodeReviewRun:
    run = tx.require(CodeReviewRun, run_id)
    if run.status not in REVIEWED:
        run.status, run.finished_at = RunStatus.RUNNING, None
        run.attempt_count += 1
        records.start(tx, run.task_id)
    return run


def mark_guest(tx: Tx, run_id: int) -> None:
    tx.require(CodeReviewRun, run_id).guest = True


def postpone(tx: Tx, run_id: int, cause: str) -> None:
    """A later scan queues it again."""
    run = tx.require(CodeReviewRun, run_id)
    _wait(tx, run, RunStatus.POSTPONED)
    run.last_error = cause
    run.attempt_count -= 1
    records.note(tx, run.task_id, "postponed", cause=cause)


def end(tx: Tx, run_id: int, status: RunStatus, error: str | None = None) -> CodeReviewRun:
    run = tx.require(CodeReviewRun, run_id)
    task = records.finish(
        tx,
        run.task_id,
        _TASK_STATUS.get(status, TaskStatus.DONE),
        outcome=Outcome.REVIEWED if status == RunStatus.COMPLETED else status.value,
        summary=error or run.verdict,
        model=run.model,
    )
    run.status, run.last_error, run.finished_at, run.cost_usd = status, error, tx.now, task.cost_usd
    return run


def of_task(tx: Tx, task_id: int) -> CodeReviewRun | None:
    return tx.scalar(select(CodeReviewRun).filter_by(task_id=task_id))


def cancel(tx: Tx, task_id: int) -> None:
    run = of_task(tx, task_id)
    job = tx.get(JobRow, run.job_id) if run else None
    if job and job.status in UNFINISHED:
        control.cancel(tx, job)
    elif run:
        if run.status == RunStatus.POSTPONED:
            control.cancel_parked(tx, f"review:{run.id}")
        end(tx, run.id, RunStatus.CANCELLED)
    else:
        records.finish(tx, task_id, TaskStatus.CANCELLED)


def times_ended(tx: Tx, run: CodeReviewRun) -> int:
    ends = select(func.count(TaskEvent.id)).filter_by(task_id=run.task_id, name="finished")
    return tx.scalar(ends) or 0


def of_commit(tx: Tx, repository_id: int, number: int, sha: str) -> CodeReviewRun | None:
    """The latest finished review of a commit."""
    runs = select(CodeReviewRun).filter_by(
        repository_id=repository_id, pr_number=number, head_sha=sha
    )
    finished = runs.where(CodeReviewRun.status.in_(REVIEWED))
    return tx.scalar(finished.order_by(CodeReviewRun.id.desc()).limit(1))


def recent(tx: Tx, limit: int) -> list[CodeReviewRun]:
    return list(tx.scalars(select(CodeReviewRun).order_by(CodeReviewRun.id.desc()).limit(limit)))


def detail(tx: Tx, run_id: int) -> Json:
    run = tx.require(CodeReviewRun, run_id)
    rows = select(PublishedFinding).filter_by(run_id=run.id).order_by(PublishedFinding.id)
    findings = [row.finding | {"id": row.id, "state": row.state} for row in tx.scalars(rows)]
    return run.as_dict() | {"findings": findings}
