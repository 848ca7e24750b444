"""The findings that maintainers have turned down: in a thread, or in a comment that names one.

Only people with write access count, or an author could silence the review of their own change.
"""

import logging
import re

from gugabobo.errors import Refusal
from gugabobo.github import Rejected, Repo, Unavailable
from gugabobo.github.models import Pull, Thread
from gugabobo.services import Services
from gugabobo.tasks.posts import by_a_writer, is_dismissal, own_lines
from gugabobo.tasks.review import history, runs, threads
from gugabobo.tasks.review.findings import NAME_CHARS

log = logging.getLogger(__name__)
NEIGHBOURS = 5
"""How many other pull requests are asked for dismissals before a review."""
_NAMED = re.compile(rf"(?:/dismiss|误报|不是问题|忽略)[ :]*([0-9a-f]{{{NAME_CHARS}}})(?![0-9a-z])")


async def is_maintainer(repo: Repo, login: str) -> bool:
    try:
        return await repo.can_write(login)
    except Rejected:
        return False


def _objectors(thread: Thread) -> set[str]:
    return set(thread.thumbs_down) | {
        reply.author for reply in thread.comments[1:] if is_dismissal(reply.body)
    }


async def _in_threads(services: Services, repo: Repo, number: int) -> tuple[set[str], set[str]]:
    """The keys of those objected to, and of those resolved with their lines untouched."""
    ours = await threads.ours(services, repo, number)
    people = {login for t in ours.values() for login in (*_objectors(t), t.resolved_by) if login}
    maintainers = {login for login in people if await is_maintainer(repo, login)}
    rejected = {key for key, thread in ours.items() if _objectors(thread) & maintainers}
    resolved = {
        key
        for key, thread in ours.items()
        if thread.resolved and thread.resolved_by in maintainers and not thread.outdated
    }
    return rejected, resolved - rejected


async def _in_comments(repo: Repo, number: int) -> set[str]:
    """Findings' names. One that stands in a review's body has no thread to answer in."""
    names: set[str] = set()
    try:
        for comment in await repo.comments(number):
            named = {found[1] for line in own_lines(comment.body) if (found := _NAMED.match(line))}
            if named and await by_a_writer(repo, comment):
                names |= named
    except (Refusal, Unavailable) as error:
        log.warning("Cannot read the comments of %s#%s: %s", repo.full_name, number, error)
    return names


async def learn(services: Services, repo: Repo, repository_id: int, number: int) -> set[str]:
    """Stores one pull request's dismissals. Gives the keys of threads that were resolved.

    Those are dismissed only once the head has a review, as a push may have fixed them instead.
    """
    dismissed, resolved = await _in_threads(services, repo, number)
    dismissed |= await _in_comments(repo, number)
    if resolved:
        head = (await repo.pull(number)).head_sha
        if await services.db.read(runs.of_commit, repository_id, number, head):
            dismissed |= resolved
    if dismissed:
        await services.db.write(history.dismiss, repository_id, number, dismissed)
    return resolved


async def learn_around(services: Services, repo: Repo, pull: Pull) -> set[str]:
    """Before a review: `learn`, for this pull request and those with the latest open findings."""
    numbers = await services.db.read(history.pulls_with_open_findings, pull.repository_id)
    for number in [number for number in numbers if number != pull.number][:NEIGHBOURS]:
        await learn(services, repo, pull.repository_id, number)
    if pull.number not in numbers:
        return set()
    return await learn(services, repo, pull.repository_id, pull.number)
