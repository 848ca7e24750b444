"""Claim and re-read, for installs that share no database.

Within one GitHub account, the first comment wins. Another account's markers do not count, so
between accounts the first to put on the `running` label wins.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from gugabobo.github.models import Comment, Identity, IssueEvent
from gugabobo.github.text import marker, read_marker
from gugabobo.plumbing import short_hash
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope

LAPSES = timedelta(hours=24)
"""An install that died must not hold an issue for ever."""


class State(StrEnum):
    RUNNING = "running"
    ENDED = "ended"


def markers(task_id: int, token: str, plan: Plan, state: State, now: datetime) -> str:
    marks = {"task": str(task_id), "claim": f"{token}.{short_hash(plan.key or token)}.{state}"}
    if state == State.RUNNING:
        # It changes the comment often enough that a task which waits for days keeps its claim.
        marks["alive"] = f"{now.timestamp() // (LAPSES.total_seconds() / 2):.0f}"
    return "\n".join(marker(name, value) for name, value in marks.items())


def _parts(me: Identity, comment: Comment) -> list[str]:
    value = read_marker(comment.body, "claim") if me.is_me(comment.author) else None
    return parts if len(parts := (value or "").split(".")) == 3 else ["", "", ""]


async def own(scope: Scope, number: int, token: str) -> list[Comment]:
    me = await scope.services.github.identity()
    return [c for c in await scope.repo.comments(number) if _parts(me, c)[0] == token]


async def withdraw(scope: Scope, number: int, token: str) -> None:
    """Deletes a claim that still reads as running, because GitHub would not take its result."""
    me = await scope.services.github.identity()
    for comment in await own(scope, number, token):
        if _parts(me, comment)[2] == State.RUNNING:
            await scope.repo.delete_comment(comment.id)


def _lapsed(since: datetime) -> bool:
    return datetime.now(UTC) - since >= LAPSES


async def _holds(scope: Scope, number: int) -> tuple[list[IssueEvent], IssueEvent | None]:
    """Each time that the `running` label went on, and the one that still stands."""
    label, holds, standing = scope.policy.rules.labels.running.casefold(), [], None
    for event in sorted(await scope.repo.events(number), key=lambda event: event.id):
        if (event.label_name or "").casefold() != label:
            continue
        if event.event == "unlabeled":
            standing = None
        elif not standing:
            holds.append(standing := event)
    return holds, standing


async def abandoned(scope: Scope, number: int) -> bool:
    """The `running` label is old, and the account that put it on has shown no sign of life."""
    _, standing = await _holds(scope, number)
    if not standing or not _lapsed(standing.created_at):
        return False
    return all(
        _lapsed(comment.updated_at)
        for comment in await scope.repo.comments(number)
        if comment.author == standing.actor_login and read_marker(comment.body, "alive")
    )


async def _taken(scope: Scope, number: int, since: datetime) -> bool:
    """Another account holds the label, or has held it since this work was asked for."""
    since = max(since, datetime.now(UTC) - LAPSES)
    me, (holds, standing) = await scope.services.github.identity(), await _holds(scope, number)
    return any(
        not me.is_me(hold.actor_login) and (hold == standing or hold.created_at >= since)
        for hold in holds
    )


def _first(me: Identity, comments: Sequence[Comment], plan: Plan, token: str) -> Comment | None:
    """The earliest claim that is ours, is running, or has already answered the same trigger."""
    for comment in sorted(comments, key=lambda comment: comment.id):
        owner, trigger, state = _parts(me, comment)
        running = state == State.RUNNING and not _lapsed(comment.updated_at)
        answered = state == State.ENDED and trigger == short_hash(plan.key or token)
        if owner == token or running or (answered and not plan.retried):
            return comment
    return None


async def win(scope: Scope, plan: Plan, token: str, body: str, picked: datetime) -> Comment | None:
    """Our claim, if it stands; then the label is on. A retry finds the one that it made before."""
    me, number = await scope.services.github.identity(), plan.number or 0
    label, since = scope.policy.rules.labels.running, plan.asked_at or picked
    if await abandoned(scope, number):
        await scope.repo.remove_label(number, label)
    comments = await scope.repo.comments(number)
    if not _first(me, comments, plan, token) and not await _taken(scope, number, since):
        made = await scope.repo.comment(number, body)
        comments = [*await scope.repo.comments(number), made]
    first = _first(me, comments, plan, token)
    ours = {comment.id for comment in comments if _parts(me, comment)[0] == token}
    winner = first if first and first.id in ours else None
    if winner:
        await scope.repo.ensure_label(label, "fbca04")
        await scope.repo.add_labels(number, label)
        if await _taken(scope, number, since):
            winner, (_, standing) = None, await _holds(scope, number)
            if standing and me.is_me(standing.actor_login):
                await scope.repo.remove_label(number, label)
    for comment_id in ours - {winner.id if winner else 0}:
        await scope.repo.delete_comment(comment_id)
    return winner
