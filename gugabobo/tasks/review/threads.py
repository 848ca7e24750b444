"""The threads that our inline comments have opened."""

import logging

from gugabobo.errors import Refusal
from gugabobo.github import Repo, Unavailable
from gugabobo.github.models import Thread
from gugabobo.github.text import read_marker
from gugabobo.services import Services

log = logging.getLogger(__name__)
MARKER = "finding"


async def ours(services: Services, repo: Repo, number: int) -> dict[str, Thread]:
    """By their findings' keys. Empty if they cannot be read."""
    me = await services.github.identity()
    try:
        threads = await repo.threads(number)
    except (Refusal, Unavailable) as error:
        log.warning("Cannot read the threads of %s#%s: %s", repo.full_name, number, error)
        return {}
    return {
        key: thread
        for thread in threads
        if me.is_me(thread.comments[0].author)
        and (key := read_marker(thread.comments[0].body, MARKER))
    }


async def resolve(services: Services, repo: Repo, number: int, keys: set[str]) -> None:
    for key, thread in (await ours(services, repo, number)).items():
        if key not in keys or thread.resolved:
            continue
        try:
            await repo.resolve_thread(thread.id)
        except (Refusal, Unavailable) as error:
            log.warning("Cannot resolve a thread of %s#%s: %s", repo.full_name, number, error)
