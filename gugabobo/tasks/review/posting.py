"""Publishes an outcome as one COMMENT review, and finds it again after a lost answer."""

import asyncio

from gugabobo.github import Rejected, Repo
from gugabobo.github.models import NewComment, Review
from gugabobo.github.text import fit, marker, read_marker
from gugabobo.plumbing import short_hash
from gugabobo.services import Services
from gugabobo.tasks.review import threads
from gugabobo.tasks.review.findings import Outcome
from gugabobo.tasks.review.tables import CodeReviewRun
from gugabobo.tasks.review.wording import Wording

REQUEST_SECONDS = 10
"""When GitHub cuts a request off."""
MOST_INLINE = 30
"""Each comment takes a share of that time."""
BAD_ANCHOR = 422


def _request_mark(run: CodeReviewRun) -> str | None:
    return short_hash(run.request) if run.request else None


async def find(services: Services, repo: Repo, run: CodeReviewRun) -> Review | None:
    me = await services.github.identity()
    for review in await repo.reviews(run.pr_number):
        if (
            me.is_me(review.author)
            and review.state != "PENDING"
            and read_marker(review.body, "code-review") == run.head_sha
            and read_marker(review.body, "review-request") == _request_mark(run)
        ):
            return review
    return None


def _compose(
    wording: Wording, run: CodeReviewRun, most_inline: int
) -> tuple[str, list[NewComment]]:
    marks = marker("code-review", run.head_sha)
    if request := _request_mark(run):
        marks = f"{marker('review-request', request)}\n{marks}"
    findings = wording.outcome.findings
    inline = [finding for finding in findings if finding.anchored][:most_inline]
    comments = [
        NewComment(
            path=finding.path,
            line=finding.last_line,
            start_line=finding.line,
            side="LEFT" if finding.removed else "RIGHT",
            body=fit(wording.comment(finding), marker(threads.MARKER, finding.key)),
        )
        for finding in inline
    ]
    rest = [finding for finding in findings if finding not in inline]
    return fit(wording.body(rest), marks), comments


async def post(services: Services, repo: Repo, run: CodeReviewRun, outcome: Outcome) -> Review:
    wording = Wording(outcome, services.text)
    body, comments = await asyncio.to_thread(_compose, wording, run, MOST_INLINE)
    try:
        return await repo.create_review(run.pr_number, run.head_sha, body, comments)
    except Rejected as error:
        if error.status != BAD_ANCHOR or not comments:
            raise
    # GitHub does not say which anchor it refused, and sometimes keeps the body all the same.
    body, _ = await asyncio.to_thread(_compose, wording, run, 0)
    if leftover := await find(services, repo, run):
        return await repo.edit_review(run.pr_number, leftover.id, body)
    return await repo.create_review(run.pr_number, run.head_sha, body)
