"""The policy goes by names, and a repository that is renamed must not slip out of its rules."""

from gugabobo.errors import Refusal
from gugabobo.github import Missing
from gugabobo.policy import current
from gugabobo.services import Services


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
            except Refusal as refusal:
                if isinstance(refusal, Missing):
                    ids[earlier] = None
        if ids.get(earlier) == repository_id:
            return earlier
    return name
