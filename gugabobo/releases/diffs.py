"""A pull request's diff, for an owner to read before deciding."""

from gugabobo.errors import Refusal
from gugabobo.releases import cards
from gugabobo.releases.decision import Shown
from gugabobo.releases.tables import PullRequest
from gugabobo.services import Services

LARGEST_DIFF = 1_000_000


async def read(services: Services, row: PullRequest) -> str:
    """Of the very commit and base that the record holds."""
    repo = services.github.repo(row.repo)
    patch = await repo.diff(row.number)
    if (now := Shown.of(await repo.pull(row.number))) != row.shown:
        raise cards.not_that_commit(row, now)
    if len(patch) > LARGEST_DIFF:
        raise Refusal("releases.diff_too_large", url=f"{row.url}/files")
    return services.redact(patch)
