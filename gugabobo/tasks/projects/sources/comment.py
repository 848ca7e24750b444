"""Comments like `@engineer` or `/gugabobo run engineer`, from people with write access."""

from datetime import timedelta

from gugabobo.db import Tx
from gugabobo.github import Missing
from gugabobo.github.models import Comment
from gugabobo.tasks.projects import items, phrases
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.sources import Plans, Source
from gugabobo.tasks.projects.tables import CommentCursor

FIRST_LOOK_BACK = timedelta(hours=1)


def _cursor(tx: Tx, repo: str) -> CommentCursor:
    start = CommentCursor(repo=repo, since=tx.now - FIRST_LOOK_BACK, last_id=0)
    return tx.get(CommentCursor, repo) or start


class Comments(Source[None]):
    async def find(self, look: Look, config: None) -> Plans:
        cursor = await look.services.db.read(_cursor, look.name)
        # An edit brings an old comment back into the list. It is not a new request.
        new = [
            comment
            for comment in await look.repo.comments(since=cursor.since)
            if comment.id > cursor.last_id and comment.created_at >= cursor.since
        ]
        for comment in new:
            try:
                plan = await _plan(look, comment)
            except Missing:
                continue
            if plan:
                yield plan
        look.cursor = CommentCursor(
            repo=look.name,
            since=max((comment.created_at for comment in new), default=cursor.since),
            last_id=max((comment.id for comment in new), default=cursor.last_id),
        )


async def _plan(look: Look, comment: Comment) -> Plan | None:
    if not (trigger := phrases.trigger(comment.body, look.policy.rules.triggers)):
        return None
    key = f"{items.subject(look, comment.number)}:comment:{comment.id}"
    if await look.handled(key):
        return None
    if not await items.by_a_writer(look, comment):
        look.note("not_a_writer", number=comment.number, user=comment.author)
        return None
    issue = await look.repo.issue(comment.number)
    review = trigger.action == "review_pr"
    if not issue.is_open or (review and not issue.is_pull):
        look.note("not_a_pull" if issue.is_open else "closed", number=issue.number)
        return None
    return await items.plan(
        look,
        issue,
        request=comment,
        key=key,
        asked_at=comment.created_at,
        user=comment.author,
        trigger_url=comment.html_url,
        review=review,
        trusted=review or await items.trusted(look, issue, comment.created_at),
        choices=look.choices(trigger),
    )


SOURCE = Comments()
