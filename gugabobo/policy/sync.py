"""Reads the policy from its folder or repository, and stores it if it is valid."""

import asyncio
import logging
import re

from gugabobo.config.policy import Policy, files
from gugabobo.db import Tx
from gugabobo.errors import Later, Refusal
from gugabobo.github import Unavailable
from gugabobo.jobs import Job
from gugabobo.messaging import outbox
from gugabobo.people import Actor, Role, audit
from gugabobo.people.roles import BOT
from gugabobo.plumbing import short_hash
from gugabobo.policy import current, keeper
from gugabobo.services import Services

log = logging.getLogger(__name__)
_PLACE = re.compile(r"github:([\w-]+/[\w.-]+)(?:@(\S+))?", re.ASCII)
LINK = "120000"


def config_repository(source: str) -> str | None:
    return place[1].lower() if (place := _PLACE.fullmatch(source)) else None


async def _read(services: Services, known: str | None) -> tuple[keeper.Files | None, str]:
    """The files and their revision. None for those of a commit that is `known`."""
    source = services.settings.policy
    if not source:
        raise Refusal("policy.not_set")
    if not source.startswith(keeper.GITHUB):
        return await asyncio.to_thread(keeper.read_folder, source)
    if not (place := _PLACE.fullmatch(source)):
        raise Refusal("policy.bad_source", source=source)
    repo = services.github.repo(place[1])
    sha = (await repo.commit(place[2] or (await repo.info()).default_branch)).sha
    if sha == known:
        return None, sha
    tree = await repo.tree(sha)
    entries = [entry for entry in tree.files if files.is_read(entry.path)]
    files.check_size({entry.path: entry.size for entry in entries})
    if tree.truncated:
        raise Refusal("policy.huge_repository", repo=place[1])
    if link := next((entry for entry in entries if entry.mode == LINK), None):
        raise Refusal("policy.link", path=link.path)
    contents = await asyncio.gather(*(repo.file(entry.path, sha) for entry in entries))
    return {e.path: content or b"" for e, content in zip(entries, contents, strict=True)}, sha


def _store(tx: Tx, actor: Actor, source: str, contents: keeper.Files, revision: str) -> None:
    if keeper.stored_revision(tx, source) != revision:
        keeper.store(tx, source, contents, revision)
        audit(tx, actor, "policy.loaded", source, revision=revision)


async def _sync(services: Services, actor: Actor, *, always: bool) -> None:
    source = services.settings.policy
    known = None if always else await services.db.read(keeper.stored_revision, source)
    contents, revision = await _read(services, known)
    if contents is not None and revision != known:
        await asyncio.to_thread(keeper.load, services, contents, revision)
        await services.db.write(_store, actor, source, contents, revision)
        services.shared(keeper.Keeper).expire()


async def sync(services: Services, actor: Actor) -> Policy:
    """Refuses with the mistakes, and then the last good policy stays in force."""
    actor.require(Role.OWNER)
    await _sync(services, actor, always=True)
    return current(services)


async def as_written(services: Services) -> Policy:
    """Like `preview`, with no need of the database."""
    if not services.settings.policy:
        return Policy()
    contents, revision = await _read(services, None)
    return keeper.load(services, contents or {}, revision)


async def preview(services: Services) -> Policy:
    """The policy as it is written now. Nothing is stored."""
    if not (source := services.settings.policy):
        return Policy()
    known = await services.db.read(keeper.stored_revision, source)
    contents, revision = await _read(services, known)
    return current(services) if contents is None else keeper.load(services, contents, revision)


async def follow(services: Services, job: Job) -> None:
    settings, warning = services.settings, ""
    try:
        await _sync(services, BOT, always=False)
    except Refusal as refusal:
        warning = services.redact(refusal.render(services.text))

    def tell(tx: Tx) -> None:
        if warning:
            kept = keeper.stored_revision(tx, settings.policy)
            key = "policy.keeping" if kept else "policy.stopped"
            words = services.text(key, cause=warning, revision=(kept or "")[:12])
            outbox.notify_owners_once(tx, settings, words, topic=f"policy:{short_hash(words)}")

    await job.commit(tell)


async def introduce(services: Services) -> None:
    """At a start: where the agents may work, and under which policy, or why they cannot."""
    try:
        await services.github.identity()  # With no credential, nothing else says so.
        policy = await preview(services)
    except (Refusal, Later, Unavailable) as error:
        return log.warning("%s", error)
    repos = ", ".join(filter(policy.agents_for, policy.rules.repos)) or "-"
    about = {"source": services.settings.policy, "revision": policy.revision}
    return log.info("%s", services.text("policy.started", repos=repos, **about))
