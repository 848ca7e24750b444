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
