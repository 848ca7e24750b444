"""Whether someone with write access stands behind what an agent would be given."""

from datetime import datetime

from gugabobo.github.models import Issue, IssueEvent, Pull
from gugabobo.tasks.posts import by_a_writer
from gugabobo.tasks.projects.scope import Scope


async def label_vouches(scope: Scope, given: IssueEvent) -> bool:
    """A label that ends one task may start another, but then nobody has read the text again."""
    me = await scope.services.github.identity()
    if me.is_me(given.actor_login) and scope.policy.marks_state(given.label_name or ""):
        return False
    return await scope.repo.can_write(given.actor_login)


async def in_text(scope: Scope, issue: Issue, vouched_at: datetime | None, listed: str) -> bool:
    """A writer or the `listed` author wrote it, or it has not changed since a writer vouched."""
    if issue.author.casefold() == listed.casefold() or await by_a_writer(scope.repo, issue):
        return True
    if vouched_at is None:
        return False
    edited = await scope.repo.last_edited(issue.number)
    # GitHub counts whole seconds, so an edit in the trigger's own second may have come after it.
    return edited is None or edited < vouched_at


async def in_code(scope: Scope, pull: Pull, vouched_at: datetime | None, listed: str) -> bool:
    """Likewise for the head commit. Anyone can open a pull request from another person's fork."""
    if not pull.from_fork:
        return True
    if not (pull.head_repository and pull.head_pushed_at):  # The fork was deleted.
        return False
    if vouched_at and pull.head_pushed_at < vouched_at:
        return True
    owner = pull.head_repository.partition("/")[0]
    return owner.casefold() == listed.casefold() or await scope.repo.can_write(owner)
