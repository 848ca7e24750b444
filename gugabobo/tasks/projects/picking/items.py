"""Plans for issues and pull requests: whose word counts, and which text the agent gets."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from gugabobo.github.models import Comment, Issue, IssueEvent
from gugabobo.tasks.posts import by_a_writer
from gugabobo.tasks.projects import claims
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan

MOST_COMMENTS = 30
COMMENT_CHARS = 8_000
DIFF_CHARS = 60_000
ISSUE_GOAL = (
    "Work on the issue. If you may publish code and the issue calls for a change, make it."
    " Otherwise investigate, and report what you found."
)
PULL_GOAL = "Examine the pull request, and report what you found."


def subject(search: Search, number: int) -> str:
    return f"{search.name}#{number}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[{len(text) - most} characters left out]"


def last(events: Sequence[IssueEvent], kind: str, *labels: str) -> IssueEvent | None:
    names = {label.casefold() for label in labels}
    fitting = (e for e in events if e.event == kind and (e.label_name or "").casefold() in names)
    return max(fitting, key=lambda event: event.id, default=None)


async def _vouches(search: Search, given: IssueEvent) -> bool:
    """A label that ends one task may start another, but then nobody has read the text again."""
    me = await search.services.github.identity()
    if me.is_me(given.actor_login) and search.policy.marks_state(given.label_name or ""):
        return False
    return await search.repo.can_write(given.actor_login)


async def trusted(search: Search, issue: Issue, vouched_at: datetime | None) -> bool:
    """A writer wrote it, or gave the trigger and the text has not changed since."""
    if await by_a_writer(search.repo, issue):
        return True
    if vouched_at is None:
        return False
    edited = await search.repo.last_edited(issue.number)
    # GitHub counts whole seconds, so an edit in the trigger's own second may have come after it.
    return edited is None or edited < vouched_at


async def plan(
    search: Search, issue: Issue, *, request: Comment | None = None, **fields: Any
) -> Plan:
    kind = "Pull request" if issue.is_pull else "Issue"
    material = {f"{kind} #{issue.number} by {issue.author}": f"{issue.title}\n\n{issue.body}"}
    comments = await search.repo.comments(issue.number) if issue.comments or request else []
    for comment in comments[-MOST_COMMENTS:]:
        if not (request and request.id == comment.id) and await by_a_writer(search.repo, comment):
            material[f"Comment {comment.id} by {comment.author}"] = clip(
                comment.body, COMMENT_CHARS
            )
    goal = PULL_GOAL if issue.is_pull else ISSUE_GOAL
    if request:
        material[f"The request, by {request.author}"] = clip(request.body, COMMENT_CHARS)
        goal += " A maintainer's request, among the material, may narrow the task."
    if issue.is_pull:
        fields["head_sha"] = (await search.repo.pull(issue.number)).head_sha
        if not fields.get("review"):
            material["Its diff"] = clip(await search.repo.diff(issue.number), DIFF_CHARS)
    return await search.plan(
        number=issue.number,
        title=issue.title,
        url=issue.html_url,
        subject=subject(search, issue.number),
        goal=goal,
        comment_id=request.id if request else 0,
        last_comment_id=request.id if request else max((c.id for c in comments), default=0),
        had_cancel_label=issue.has_label(search.policy.rules.labels.cancel),
        material=material,
        **fields,
    )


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
    vouched = given and await _vouches(search, given)
    return await plan(
        search,
        issue,
        key=key,
        asked_at=max((act.created_at for act in acts), default=None),
        label=label,
        user=given.actor_login if given else "",
        trusted=await trusted(search, issue, given.created_at if given and vouched else None),
        **fields,
    )


async def fresh_key(search: Search, issue: Issue, *events: IssueEvent | None) -> str | None:
    latest = max((event.id for event in events if event), default=0)
    key = f"{subject(search, issue.number)}:event:{latest}"
    if await search.handled(key):
        search.note("handled", number=issue.number)
        return None
    return key


async def is_free(search: Search, issue: Issue, blockers: Sequence[str] = ()) -> bool:
    if await search.under_way(subject(search, issue.number)):
        return False
    running = search.policy.rules.labels.running
    for label in filter(issue.has_label, (*blockers, running)):
        if label != running or not await claims.abandoned(search, issue.number):
            search.note("has_label", number=issue.number, label=label)
            return False
    return True
