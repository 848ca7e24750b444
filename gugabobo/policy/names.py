"""The policy goes by names, and a repository that is renamed must not slip out of its rules."""

from gugabobo.github import Missing, Rejected
from gugabobo.policy import current
from gugabobo.services import Services

CLOSED = (403, 451)


def _ids(_services: Services) -> dict[str, int | None]:
    """Of the listed names. GitHub leads from an old name to the repository that had it."""
    return {}


async def listed_as(services: Services, repository_id: int, name: str) -> str:
    """The name to ask the policy about: this one, unless it lists only an earlier one."""
    listed, ids = current(services).rules.repos, services.shared(_ids)
    if name.lower() in listed:
        return name
    for earlier in listed:
        if earlier not in ids:
            try:
                ids[earlier] = (await services.github.repo(earlier).info()).id
            except Missing:
                ids[earlier] = None
            except Rejected as refusal:
                # A name that is closed to the token does not lead to one that it has just read.
                if refusal.status not in CLOSED:
                    raise
        if ids.get(earlier) == repository_id:
            return earlier
    return name
