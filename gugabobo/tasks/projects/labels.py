"""The labels that hand over work, and those that show how it ended. `claims` shows it running."""

from gugabobo.jobs import Job
from gugabobo.services import Services
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.tables import TaskStatus


async def offer(services: Services, job: Job) -> None:
    """People can put on only a label that exists."""
    for label in job.args["labels"]:
        await services.github.repo(job.args["repo"]).ensure_label(label, "1d76db")


async def clear_endings(scope: Scope, plan: Plan) -> None:
    """Those of an earlier task, once this one has the claim."""
    labels, issue = scope.policy.rules.labels, await scope.repo.issue(plan.number or 0)
    earlier = set() if plan.review else {labels.done, labels.failed, plan.failed_label}
    earlier |= {labels.cancel} if plan.had_cancel_label else set()
    for label in sorted(filter(issue.has_label, earlier - {plan.label})):
        await scope.repo.remove_label(issue.number, label)


async def take_back(scope: Scope, plan: Plan) -> None:
    """A request that will not run loses its label, so that putting it on again asks again."""
    if plan.label and (await scope.repo.issue(plan.number or 0)).has_label(plan.label):
        await scope.repo.remove_label(plan.number or 0, plan.label)


async def show_ending(scope: Scope, plan: Plan, status: TaskStatus) -> None:
    """The new label goes on first, so that the item never looks like work to be picked."""
    labels, number = scope.policy.rules.labels, plan.number or 0
    if plan.review:  # The labels of an ending would keep a project's author rule off it.
        await scope.repo.remove_label(number, labels.running)
        return
    label, colour = {
        TaskStatus.DONE: (plan.done_label or labels.done, "0e8a16"),
        TaskStatus.FAILED: (plan.failed_label or labels.failed, "b60205"),
    }.get(status, (labels.cancel, "cccccc"))
    issue = await scope.repo.issue(number)
    if not issue.has_label(label):
        await scope.repo.ensure_label(label, colour)
        await scope.repo.add_labels(number, label)
    # Where a project's failure label holds an item back, clearing it is enough to ask again.
    keeps_trigger = status == TaskStatus.FAILED and plan.failed_label
    over = {labels.running, plan.failed_label or labels.failed, "" if keeps_trigger else plan.label}
    for old in sorted(filter(issue.has_label, over - {label})):
        await scope.repo.remove_label(number, old)
