"""What GitHub shows of one thing that a task did."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from gugabobo.reports.tables import Fate
from gugabobo.tasks.tables import Task, TaskAction, TaskKind

if TYPE_CHECKING:
    from gugabobo.github.client import Repo
    from gugabobo.github.models import Identity, Reaction

WATCHED = ("open-pr", "open-issue", "comment", "review")


class Seen(NamedTuple):
    fate: Fate | None
    follow_ups: int
    thumbs_up: int
    thumbs_down: int


async def look(repo: "Repo", bot: "Identity", task: Task, action: TaskAction) -> Seen:
    number, fate, follow_ups = action.number or 0, None, 0
    if action.action == "review":
        reactions = await _on_review(repo, number, int(action.ref))
    elif action.action == "comment":
        reactions = await repo.reactions("comment", int(action.ref)) if action.ref else []
    else:
        reactions = await repo.reactions("issue", number)
    if action.action == "open-pr":
        fate, follow_ups = await _of_pull(repo, bot, number)
    elif task.kind == TaskKind.CODE:
        fate = await _of_issue(repo, task, number)
    given = [reaction.content for reaction in reactions if bot.is_another_person(reaction.author)]
    return Seen(fate, follow_ups, given.count("+1"), given.count("-1"))


async def _on_review(repo: "Repo", number: int, review_id: int) -> Iterable["Reaction"]:
    """On its summary and on its findings."""
    found = []
    for review in await repo.reviews(number):
        if review.id == review_id:
            found += await repo.review_reactions(review.node_id)
    for comment in await repo.review_comments(number):
        if comment.review_id == review_id and (comment.thumbs_up or comment.thumbs_down):
            found += await repo.reactions("review_comment", comment.id)
    return found


async def _of_pull(repo: "Repo", bot: "Identity", number: int) -> tuple[Fate, int]:
    pull = await repo.pull(number)
    if not pull.merged:
        return Fate.OPEN if pull.is_open else Fate.UNMERGED, 0
    # Bringing the branch up to date with a merge corrects nothing.
    by_people = (
        len(commit.parents) < 2
        and commit.author_email != bot.email
        and bot.is_another_person(commit.author_login or "")
        for commit in await repo.commits(number)
    )
    return Fate.MERGED, sum(by_people)


async def _of_issue(repo: "Repo", task: Task, number: int) -> Fate | None:
    issue = await repo.issue(number)
    if issue.is_pull:
        return None
    if issue.is_open:
        return Fate.OPEN
    if issue.closed_at and issue.closed_at < task.created_at.replace(microsecond=0):
        return None
    return Fate.COMPLETED if issue.state_reason in ("completed", None) else Fate.NOT_PLANNED
