"""What sources of issues and pull requests share: whether an item is free, and its plan."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from gugabobo.github.models import Comment, Issue, IssueEvent, Pull
from gugabobo.plumbing import clip
from gugabobo.tasks.posts import those_by_writers
from gugabobo.tasks.projects import claims
from gugabobo.tasks.projects.picking import trust
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.tables import item_subject

MOST_COMMENTS = 30
COMMENT_CHARS = 8_000
DIFF_CHARS = 60_000
ISSUE_GOAL = (
    "Work on the issue. If you may publish code and the issue calls for a change, make it."
    " Otherwise investigate, and report what you found."
)
PULL_GOAL = "Examine the pull request, and report what you found."
REQUEST_GOAL = " A maintainer's request, among the material, may narrow the task."


def last(events: Sequence[IssueEvent], kind: str, *labels: str) -> IssueEvent | None:
    names = {label.casefold() for label in labels}
    fitting = (e for e in events if e.event == kind and (e.label_name or "").casefold() in names)
    return max(fitting, key=lambda event: event.id, default=None)


async def plan(
    search: Search,
    issue: Issue,
    *,
    request: Comment | None = None,
    vouched_at: datetime | None = None,
    listed: str = "",
    by_owner: bool = False,
    review: bool = False,
    **fields: Any,
) -> Plan:
    """Freezes the item's text and commit, and decides whether they are trusted.

    `vouched_at` is when a writer asked for it, and `listed` an author that the policy names.
    An owner's own word needs no other, and nor does a review, which runs nothing.
    """
    comments = await search.repo.comments(issue.number) if issue.comments or request else []
    material = await _material(search, issue, comments, request)
    pull = await search.repo.pull(issue.number) if issue.is_pull else None
    if pull and not review:
        material["Its diff"] = await _diff(search, pull)
    trusted = by_owner or review
    if not trusted and await trust.in_text(search, issue, vouched_at, listed):
        trusted = not pull or await trust.in_code(search, pull, vouched_at, listed)
    return await search.plan(
        number=issue.number,
        title=issue.title,
        url=issue.html_url,
        head_sha=pull.head_sha if pull else "",
        subject=item_subject(search.name, issue.number),
        goal=(PULL_GOAL if pull else ISSUE_GOAL) + (REQUEST_GOAL if request else ""),
        comment_id=request.id if request else 0,
        last_comment_id=request.id if request else max((c.id for c in comments), default=0),
        had_cancel_label=issue.has_label(search.policy.rules.labels.cancel),
        material=material,
        review=review,
        trusted=trusted,
        **fields,
    )


async def _material(
    search: Search, issue: Issue, comments: Sequence[Comment], request: Comment | None
) -> dict[str, str]:
    kind = "Pull request" if issue.is_pull else "Issue"
    material = {f"{kind} #{issue.number} by {issue.author}": f"{issue.title}\n\n{issue.body}"}
    for each in await those_by_writers(search.repo, comments[-MOST_COMMENTS:]):
        if not (request and request.id == each.id):
            material[f"Comment {each.id} by {each.author}"] = clip(each.body, COMMENT_CHARS)
    if request:
        material[f"The request, by {request.author}"] = clip(request.body, COMMENT_CHARS)
    return material


async def _diff(search: Search, pull: Pull) -> str:
    """GitHub gives the diff of whatever the head is by then."""
    diff, after = await search.repo.diff(pull.number), await search.repo.pull(pull.number)
    if after.head_sha != pull.head_sha:
        return f"[Left out: a push came after {pull.head_sha} while it was being read.]"
    return clip(search.services.redact(diff), DIFF_CHARS)


async def labelled(
    search: Search, issue: Issue, label: str, blockers: Sequence[str], **fields: Any
) -> Plan | None:
    """The plan that a label asks for. Clearing one of `blockers` asks again."""
    events = await search.repo.events(issue.number)
    given, cancel = last(events, "labeled", label), search.policy.rules.labels.cancel
    stop = last(events, "labeled", cancel) if issue.has_label(cancel) else None
    if stop and (not given or stop.id > given.id):
        search.note("has_label", number=issue.number, label=cancel)
        return None
    acts = list(filter(None, (given, last(events, "unlabeled", *blockers))))
    if not (key := await fresh_key(search, issue, *acts)):
        return None
    vouched = given and await trust.label_vouches(search, given)
    return await plan(
        search,
        issue,
        key=key,
        asked_at=max((act.created_at for act in acts), default=None),
        label=label,
        user=given.actor_login if given else "",
        vouched_at=given.created_at if given and vouched else None,
        **fields,
    )


async def fresh_key(search: Search, issue: Issue, *events: IssueEvent | None) -> str | None:
    latest = max((event.id for event in events if event), default=0)
    key = f"{item_subject(search.name, issue.number)}:event:{latest}"
    if await search.handled(key):
        search.note("handled", number=issue.number)
        return None
    return key


async def is_free(search: Search, issue: Issue, blockers: Sequence[str] = ()) -> bool:
    if await search.under_way(item_subject(search.name, issue.number)):
        return False
    running = search.policy.rules.labels.running
    for label in filter(issue.has_label, (*blockers, running)):
        if label != running or not await claims.abandoned(search, issue.number):
            search.note("has_label", number=issue.number, label=label)
            return False
    return True
