"""The ways in which people on GitHub call a task off."""

from gugabobo.github import Missing
from gugabobo.tasks.posts import by_a_writer
from gugabobo.tasks.projects import phrases
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope


async def find(scope: Scope, plan: Plan, *, claimed: bool) -> str | None:
    """The reason, in words."""
    rules, text = scope.policy.rules, scope.services.text
    try:
        issue = await scope.repo.issue(plan.number or 0)
        comments = await scope.repo.comments(issue.number)
    except Missing:
        return text("projects.stop_gone")
    if not issue.is_open and (rules.cancel_on_close or not claimed):
        return text("projects.stop_closed")
    # The claim takes away a label that an earlier task left.
    if issue.has_label(rules.labels.cancel) and (claimed or not plan.had_cancel_label):
        return text("projects.stop_label", label=rules.labels.cancel)
    if plan.label and not issue.has_label(plan.label):
        return text("projects.stop_unlabelled", label=plan.label)
    if plan.comment_id and all(comment.id != plan.comment_id for comment in comments):
        return text("projects.stop_deleted")
    for comment in comments:
        # A label may wait an hour for its tick, and be called off before that.
        later = comment.id > plan.last_comment_id or (
            plan.asked_at and comment.created_at > plan.asked_at
        )
        if later and phrases.cancels(comment.body) and await by_a_writer(scope.repo, comment):
            return text("projects.stop_comment", user=comment.author)
    return None


async def from_now_on(scope: Scope, plan: Plan) -> Plan:
    """The plan for a retry, which no signal that is already there will stop."""
    issue = await scope.repo.issue(plan.number or 0)
    comments = {comment.id for comment in await scope.repo.comments(issue.number)}
    now = {
        "label": plan.label if issue.has_label(plan.label) else "",
        "comment_id": plan.comment_id if plan.comment_id in comments else 0,
        "last_comment_id": max(comments, default=0),
        "had_cancel_label": issue.has_label(scope.policy.rules.labels.cancel),
    }
    return plan.model_copy(update=now)
