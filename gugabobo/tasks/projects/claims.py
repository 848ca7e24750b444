"""Claim and re-read: of installs that share no database, the one with the first comment wins."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from gugabobo.github.models import Comment, Identity
from gugabobo.github.text import marker, read_marker
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan, digest

LAPSES = timedelta(hours=24)
"""An install that died must not hold an issue for ever."""


class State(StrEnum):
    RUNNING = "running"
    ENDED = "ended"


def markers(task_id: int, token: str, plan: Plan, state: State) -> str:
    claim = f"{token}.{digest(plan.key or token)}.{state}"
    return f"{marker('task', str(task_id))}\n{marker('claim', claim)}"


def _parts(me: Identity, comment: Comment) -> list[str]:
    value = read_marker(comment.body, "claim") if me.is_me(comment.author) else None
    return parts if len(parts := (value or "").split(".")) == 3 else ["", "", ""]


async def own(look: Look, number: int, token: str) -> list[Comment]:
    me = await look.services.github.identity()
    return [c for c in await look.repo.comments(number) if _parts(me, c)[0] == token]


def _first(
    me: Identity, comments: Sequence[Comment], plan: Plan, token: str, now: datetime
) -> Comment | None:
    """The earliest claim that is ours, is running, or has already answered the same trigger."""
    for comment in sorted(comments, key=lambda comment: comment.id):
        owner, trigger, state = _parts(me, comment)
        running = state == State.RUNNING and now - comment.updated_at < LAPSES
        answered = state == State.ENDED and trigger == digest(plan.key or token)
        if owner == token or running or answered:
            return comment
    return None


async def win(look: Look, plan: Plan, token: str, body: str, now: datetime) -> Comment | None:
    """Our claim, if it stands. A retry finds the one that it made before."""
    me, number = await look.services.github.identity(), plan.number or 0
    comments = await look.repo.comments(number)
    if not _first(me, comments, plan, token, now):
        made = await look.repo.comment(number, body)
        comments = [*await look.repo.comments(number), made]
    first = _first(me, comments, plan, token, now)
    ours = {comment.id for comment in comments if _parts(me, comment)[0] == token}
    winner = first if first and first.id in ours else None
    for comment_id in ours - {winner.id if winner else 0}:
        await look.repo.delete_comment(comment_id)
    return winner
