"""What the scans for pull requests and for issues both start from."""

from gugabobo import llm, maintenance
from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.github.models import Repository
from gugabobo.services import Services


def require_ready(tx: Tx, settings: Settings) -> None:
    maintenance.require_running(tx, settings)
    if not settings.github_organization:
        raise Refusal("tasks.no_organization")
    llm.code_chain(settings)


async def active_repositories(services: Services) -> list[Repository]:
    found = await services.github.repositories(services.settings.github_organization)
    return [repo for repo in found if not (repo.archived or repo.disabled)]
