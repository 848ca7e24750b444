"""Comments like `@engineer` or `/gugabobo run engineer`, from people with write access."""

from datetime import timedelta

from gugabobo.db import Tx
from gugabobo.github import Missing
from gugabobo.github.models import Comment
from gugabobo.tasks.posts import by_a_writer
from gugabobo.tasks.projects import phrases
from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Reply, Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.sources import Plans, Source
from gugabobo.tasks.projects.tables import CommentCursor
from gugabobo.tasks.tables import item_subject

FIRST_LOOK_BACK = timedelta(hours=1)


def _cursor(tx: Tx, repo: str) -> CommentCursor:
    start = CommentCursor(repo=repo, since=tx.now - FIRST_LOOK_BACK, last_id=0)
    return tx.get(CommentCursor, repo) or start


class Comments(Source[None]):
    async def find(self, search: Search, config: None) -> Plans:
        cursor = await search.services.db.read(_cursor, search.name)
        # An edit brings an old comment back into the list. It is not a new request.
        new = [
            comment
            for comment in await search.repo.comments(since=cursor.since)
            if comment.id > cursor.last_id and comment.created_at >= cursor.since
        ]
        for comment in new:
            try:
                plan = await _plan(search, comment)
            except Missing:
                continue
            if plan:
                yield plan
        search.cursor = CommentCursor(
            repo=search.name,
            since=max((comment.created_at for comment in new), default=cursor.since),
            last_id=max((comment.id for comment in new), default=cursor.last_id),
        )


async def _plan(search: Search, comment: Comment) -> Plan | None:
    if not (trigger := phrases.trigger(comment.body, search.policy.rules.triggers)):
        return None
    key = f"{item_subject(search.name, comment.number)}:comment:{comment.id}"
    if await search.handled(key):
        return None
    if not await by_a_writer(search.repo, comment):
        search.note("not_a_writer", number=comment.number, user=comment.author)
        return None
    issue = await search.repo.issue(comment.number)
    review = trigger.action == "review_pr"
    if not issue.is_open or (review and not issue.is_pull):
        reason = "not_a_pull" if issue.is_open else "closed"
        search.note(reason, number=issue.number)
        cause = search.services.text(f"projects.reply_{reason}")
        search.replies.append(Reply(key, issue.number, comment.id, cause))
        return None
    return await items.plan(
        search,
        issue,
        request=comment,
        key=key,
        asked_at=comment.created_at,
        user=comment.author,
        trigger_url=comment.html_url,
        review=review,
        vouched_at=comment.created_at,
        choices=search.choices(trigger),
    )


SOURCE = Comments()
