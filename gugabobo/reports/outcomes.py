"""Goes back to what tasks did on GitHub, and records against each task what became of it."""

import asyncio
from collections import Counter
from datetime import timedelta

from sqlalchemy import Select, delete, func, select

from gugabobo import maintenance
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.github.errors import Rejected
from gugabobo.jobs import Job, JobKind, schedule_lane
from gugabobo.jobs.queue import ensure
from gugabobo.releases import pulls
from gugabobo.releases.tables import PullRequest, PullStatus
from gugabobo.reports import signals
from gugabobo.reports.signals import Seen
from gugabobo.reports.tables import Fate, Signal, Verdict
from gugabobo.services import Services
from gugabobo.tasks.tables import Task, TaskAction, TaskStatus

COLLECT = JobKind("reports.outcomes", "github", max_attempts=2)
SCHEDULE = "outcomes"
MOST_IN_A_PASS = 300
AT_ONCE = 6
SOON = timedelta(minutes=50)
"""Due at the next hourly pass."""
DAILY = timedelta(hours=25)
"""The digest's pass comes first, so that each thing is read once a day."""
FRESH = timedelta(days=14)
LONGEST_OPEN = timedelta(days=365)
Watched = tuple[Task, TaskAction]


def watched() -> Select[Task, TaskAction]:
    return select(Task, TaskAction).select_from(Signal).join(TaskAction).join(Task)


def _new(tx: Tx) -> Select[int]:
    return select(TaskAction.id).where(
        TaskAction.id > (tx.scalar(select(func.max(Signal.action_id))) or 0),
        TaskAction.action.in_(signals.WATCHED),
        TaskAction.refusal.is_(None),
        TaskAction.number.is_not(None),
    )


def any_due(tx: Tx) -> bool:
    due = select(Signal.action_id).where(Signal.next_look <= tx.now)
    return bool(tx.scalar(due.limit(1)) or tx.scalar(_new(tx).limit(1)))


def _watch_new(tx: Tx) -> None:
    tx.add_all([Signal(action_id=new, next_look=tx.now) for new in tx.scalars(_new(tx)).all()])


def _take(tx: Tx, ahead: timedelta) -> list[Watched]:
    _watch_new(tx)
    due = watched().where(Signal.next_look <= tx.now + ahead)
    due = due.order_by(Signal.next_look).limit(MOST_IN_A_PASS)
    return [(task, action) for task, action in tx.execute(due)]


async def count_ending(services: Services, job: Job) -> None:
    """An ending that the bot saw counts at once. A pass then reads its commits and reactions."""

    def count(tx: Tx) -> None:
        _watch_new(tx)
        pull = tx.require(PullRequest, job.args["pull_id"])
        opened = watched().where(
            TaskAction.action == "open-pr",
            TaskAction.number == pull.number,
            func.lower(Task.repo) == pull.repo.lower(),
        )
        if not (found := tx.execute(opened).all()):
            return
        for task, action in found:
            signal = tx.require(Signal, action.id)
            signal.fate = Fate.MERGED if pull.status == PullStatus.MERGED else Fate.UNMERGED
            signal.next_look = tx.now
            _judge(tx, task)
        ensure(tx, COLLECT, lane=schedule_lane(SCHEDULE))

    await job.commit(count)


async def collect_due(services: Services, job: Job) -> None:
    await collect(services, ahead=timedelta())


async def collect(services: Services, ahead: timedelta = DAILY) -> None:
    """One pass, the longest overdue first. What it has read is kept if GitHub then fails."""
    settings = services.settings
    if not settings.github_configured or await services.db.read(maintenance.paused, settings):
        return
    due = await services.db.write(_take, ahead)
    for start in range(0, len(due), AT_ONCE):
        batch = due[start : start + AT_ONCE]
        found = await asyncio.gather(*(_look(services, *w) for w in batch), return_exceptions=True)
        await services.db.write(_record, list(zip(batch, found, strict=True)))
        for failure in found:
            if isinstance(failure, BaseException):
                raise failure


async def _look(services: Services, task: Task, action: TaskAction) -> Seen | None:
    bot = await services.github.identity()
    try:
        return await signals.look(services.github.repo(task.repo), bot, task, action)
    except Refusal as refusal:
        if isinstance(refusal, Rejected) and refusal.status == 401:
            raise
        return None


def _record(tx: Tx, looks: list[tuple[Watched, Seen | BaseException | None]]) -> None:
    for (task, action), seen in looks:
        signal = tx.require(Signal, action.id)
        if isinstance(seen, BaseException):
            # To the back of the line, so that one thing that always fails holds up no other.
            signal.next_look = signal.next_look if isinstance(seen, Later) else tx.now + SOON
            continue
        signal.readable = seen is not None
        if seen:
            signal.fate, signal.follow_ups, signal.thumbs_up, signal.thumbs_down = seen
        if action.action == "open-pr" and signal.fate in (Fate.OPEN, Fate.MERGED):
            _follow_if_reopened(tx, task, action)
        age, is_open = tx.now - action.created_at, signal.fate == Fate.OPEN
        wait = SOON if is_open and action.action == "open-pr" and age < FRESH else DAILY
        signal.next_look = tx.now + wait if age < (LONGEST_OPEN if is_open else FRESH) else None
        _judge(tx, tx.require(Task, task.id))


def _follow_if_reopened(tx: Tx, task: Task, action: TaskAction) -> None:
    """Nothing else looks at one whose record is closed."""
    closed = select(PullRequest.id).filter_by(status=PullStatus.CLOSED, number=action.number)
    if pull_id := tx.scalar(closed.where(func.lower(PullRequest.repo) == task.repo.lower())):
        pulls.follow(tx, pull_id)


def _judge(tx: Tx, task: Task) -> None:
    own = select(Signal, TaskAction).join(TaskAction).where(TaskAction.task_id == task.id)
    rows = tx.execute(own.order_by(TaskAction.id)).all()
    # Only the last: any before it was a proposal, whose place the code has taken.
    opened = [signal for signal, action in rows if action.action == "open-pr"][-1:]
    issues = {action.number: signal for signal, action in rows if signal.fate}
    # An issue's ending says nothing of a run that gave up, or whose pull request speaks for it.
    succeeded = task.status == TaskStatus.DONE and task.reported_success is not False
    decisive = opened or (list(issues.values()) if succeeded else [])
    counts = Counter(str(s.fate) for s in decisive if s.fate not in (None, Fate.OPEN))
    counts["corrected"] = sum(signal.follow_ups > 0 for signal in opened)
    counts["thumbs_up"] = sum(signal.thumbs_up for signal, _ in rows)
    counts["thumbs_down"] = sum(signal.thumbs_down for signal, _ in rows)
    tx.execute(delete(Verdict).filter_by(task_id=task.id))
    if counts.total():
        tx.insert(Verdict(task_id=task.id, run_at=task.created_at, **counts))
