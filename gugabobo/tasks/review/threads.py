"""What has become of our inline comments, and what maintainers have said of them."""

import logging
import re
import unicodedata
from dataclasses import dataclass, field

from gugabobo.errors import Refusal
from gugabobo.github import Rejected, Repo, Unavailable
from gugabobo.github.models import Thread
from gugabobo.github.text import read_marker
from gugabobo.services import Services
from gugabobo.tasks.review import history, runs

log = logging.getLogger(__name__)
MARKER = "finding"
_DISMISSAL = re.compile(
    r"/dismiss\b|(误报|不是问题|忽略)($|[\s,.:;!。—-])"
    r"|(false positive|not a bug|won['’]?t ?fix|by design) *($|[\r\n,.:;!。—-])"
)


@dataclass
class Threads:
    """Findings, by their keys."""

    rejected: set[str] = field(default_factory=set)
    resolved: set[str] = field(default_factory=set)
    """By a maintainer, with the lines untouched. That dismisses it, unless a push has fixed it."""
    unresolved: dict[str, str] = field(default_factory=dict)
    """With the thread's id."""


async def is_maintainer(repo: Repo, login: str) -> bool:
    try:
        return await repo.can_write(login)
    except Rejected:
        return False


def _objectors(thread: Thread) -> set[str]:
    return set(thread.thumbs_down) | {
        reply.author
        for reply in thread.comments[1:]
        if _DISMISSAL.match(unicodedata.normalize("NFKC", reply.body).strip().casefold())
    }


async def read(services: Services, repo: Repo, number: int) -> Threads:
    """Only people with write access count, or an author could silence the review of their own."""
    me = await services.github.identity()
    found = Threads()
    try:
        threads = await repo.threads(number)
    except (Refusal, Unavailable) as error:
        log.warning("Cannot read the threads of %s#%s: %s", repo.full_name, number, error)
        return found
    ours = {
        key: thread
        for thread in threads
        if me.is_me(thread.comments[0].author)
        and (key := read_marker(thread.comments[0].body, MARKER))
    }
    people = {login for t in ours.values() for login in (*_objectors(t), t.resolved_by) if login}
    maintainers = {login for login in people if await is_maintainer(repo, login)}
    for key, thread in ours.items():
        if _objectors(thread) & maintainers:
            found.rejected.add(key)
        elif not thread.resolved:
            found.unresolved[key] = thread.id
        elif thread.resolved_by in maintainers and not thread.outdated:
            found.resolved.add(key)
    return found


async def learn(services: Services, repo: Repo, repository_id: int, number: int) -> Threads:
    """Remember the findings of one pull request that a maintainer has dismissed."""
    found = await read(services, repo, number)
    dismissed = set(found.rejected)
    if found.resolved:
        head = (await repo.pull(number)).head_sha
        if await services.db.read(runs.of_commit, repository_id, number, head):
            dismissed |= found.resolved
    if dismissed:
        await services.db.write(history.dismiss, repository_id, number, dismissed)
    return found


async def resolve(services: Services, repo: Repo, number: int, keys: set[str]) -> None:
    unresolved = (await read(services, repo, number)).unresolved
    for key in keys & unresolved.keys():
        try:
            await repo.resolve_thread(unresolved[key])
        except (Refusal, Unavailable) as error:
            log.warning("Cannot resolve a thread of %s#%s: %s", repo.full_name, number, error)
