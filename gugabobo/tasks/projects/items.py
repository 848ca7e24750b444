"""Plans for issues and pull requests: whose word counts, and which text the agent gets."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from gugabobo.github.models import Comment, Issue, IssueEvent
from gugabobo.tasks.projects import claims
from gugabobo.tasks.projects.look import Look
from gugabobo.tasks.projects.plan import Plan

MOST_COMMENTS = 30
COMMENT_CHARS = 8_000
DIFF_CHARS = 60_000
OUR_MARKER = re.compile("^<!-- gugabobo-", re.M)
ISSUE_GOAL = (
    "Work on the issue. If you may publish code and the issue calls for a change, make it."
    " Otherwise investigate, and report what you found."
)
PULL_GOAL = "Examine the pull request, and report what you found."


def subject(look: Look, number: int) -> str:
    return f"{look.name}#{number}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[{len(text) - most} characters left out]"


def last(events: Sequence[IssueEvent], kind: str, *labels: str) -> IssueEvent | None:
    names = {label.casefold() for label in labels}
    fitting = (e for e in events if e.event == kind and (e.label_name or "").casefold() in names)
    return max(fitting, key=lambda event: event.id, default=None)


async def by_a_writer(look: Look, post: Comment | Issue) -> bool:
    """An install may share its account with a person. What any install posted never counts."""
    return not OUR_MARKER.search(post.body) and await look.repo.can_write(post.author)


async def _vouches(look: Look, given: IssueEvent) -> bool:
    """A label that ends one task may start another, but then nobody has read the text again."""
    me = await look.services.github.identity()
    if me.is_me(given.actor_login) and look.policy.marks_state(given.label_name or ""):
        return False
    return await look.repo.can_write(given.actor_login)


async def trusted(look: Look, issue: Issue, vouched_at: datetime | None) -> bool:
    """A writer wrote it, or gave the trigger and the text has not changed since."""
    if await by_a_writer(look, issue):
        return True
    if vouched_at is None:
        return False
    edited = await look.repo.last_edited(issue.number)
    # GitHub counts whole seconds, so an edit in the trigger's own second may have come after it.
    return edited is None or edited < vouched_at


async def plan(look: Look, issue: Issue, *, request: Comment | None = None, **fields: Any) -> Plan:
    kind = "Pull request" if issue.is_pull else "Issue"
    material = {f"{kind} #{issue.number} by {issue.author}": f"{issue.title}\n\n{issue.body}"}
    comments = await look.repo.comments(issue.number) if issue.comments or request else []
    for comment in comments[-MOST_COMMENTS:]:
        if not (request and request.id == comment.id) and await by_a_writer(look, comment):
            material[f"Comment {comment.id} by {comment.author}"] = clip(
                comment.body, COMMENT_CHARS
            )
    goal = PULL_GOAL if issue.is_pull else ISSUE_GOAL
    if request:
        material[f"The request, by {request.author}"] = clip(request.body, COMMENT_CHARS)
        goal += " A maintainer's request, among the material, may narrow the task."
    if issue.is_pull:
        fields["head_sha"] = (await look.repo.pull(issue.number)).head_sha
        if not fields.get("review"):
            material["Its diff"] = clip(await look.repo.diff(issue.number), DIFF_CHARS)
    return await look.plan(
        number=issue.number,
        title=issue.title,
        url=issue.html_url,
        subject=subject(look, issue.number),
        goal=goal,
        comment_id=request.id if request else 0,
        last_comment_id=request.id if request else max((c.id for c in comments), default=0),
        had_cancel_label=issue.has_label(look.policy.rules.labels.cancel),
        material=material,
        **fields,
    )


async def labelled(
    look: Look, issue: Issue, label: str, blockers: Sequence[str], **fields: Any
) -> Plan | None:
    """The plan that a label asks for. Clearing one of `blockers` asks again."""
    events = await look.repo.events(issue.number)
    given, cancel = last(events, "labeled", label), look.policy.rules.labels.cancel
    stop = last(events, "labeled", cancel) if issue.has_label(cancel) else None
    if stop and (not given or stop.id > given.id):
        look.note("has_label", number=issue.number, label=cancel)
        return None
    acts = list(filter(None, (given, last(events, "unlabeled", *blockers))))
    if not (key := await fresh_key(look, issue, *acts)):
        return None
    vouched = given and await _vouches(look, given)
    return await plan(
        look,
        issue,
        key=key,
        asked_at=max((act.created_at for act in acts), default=None),
        label=label,
        user=given.actor_login if given else "",
        trusted=await trusted(look, issue, given.created_at if given and vouched else None),
        **fields,
    )


async def fresh_key(look: Look, issue: Issue, *events: IssueEvent | None) -> str | None:
    latest = max((event.id for event in events if event), default=0)
    key = f"{subject(look, issue.number)}:event:{latest}"
    if await look.handled(key):
        look.note("handled", number=issue.number)
        return None
    return key


async def is_free(look: Look, issue: Issue, blockers: Sequence[str] = ()) -> bool:
    if await look.under_way(subject(look, issue.number)):
        return False
    running = look.policy.rules.labels.running
    for label in filter(issue.has_label, (*blockers, running)):
        if label != running or not await claims.abandoned(look, issue.number):
            look.note("has_label", number=issue.number, label=label)
            return False
    return True
