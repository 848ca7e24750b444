"""What is on this machine: the settings, the database, the runner and the policy."""

import asyncio
import os
from collections.abc import AsyncIterator, Collection
from contextlib import suppress

from gugabobo.db import schema
from gugabobo.db.dialects import SQLite
from gugabobo.errors import Refusal
from gugabobo.messaging import Finding
from gugabobo.ops import banner
from gugabobo.people.accounts import owner_accounts
from gugabobo.policy.sync import as_written
from gugabobo.services import Services


async def settings(services: Services) -> AsyncIterator[Finding]:
    text, path = services.text, services.source.path
    yield Finding(True, text("doctor.settings_valid"))
    for warning in banner.slips(services):
        yield Finding(False, warning, text("doctor.settings_remedy"))
    if os.name == "posix" and path.exists() and path.stat().st_mode & 0o006:
        yield Finding(False, text("doctor.env_open", path=path), f"chmod 600 {path}")
    for warning in banner.silences(services):
        yield Finding(False, warning, text("doctor.settings_remedy"))
    if not services.channels:
        yield Finding(True, text("doctor.no_channel"), text("cli.set_channel"))
    elif not await owners(services):
        yield Finding(False, text("doctor.no_owner"), text("cli.set_owner"))


async def owners(services: Services) -> Collection[tuple[str, str]]:
    """Those in the settings alone, if there is no database to ask."""
    with suppress(Refusal):
        if await _stored_revision(services):
            return await services.db.read(owner_accounts, services.settings)
    return services.settings.owner_accounts


async def _stored_revision(services: Services) -> str | None:
    """Creates no database file."""
    if isinstance(dialect := services.db.dialect, SQLite) and not dialect.path.exists():
        return None
    return await asyncio.to_thread(schema.known_revision, services.db)


async def database(services: Services) -> AsyncIterator[Finding]:
    text, dialect, stored = services.text, services.db.dialect, await _stored_revision(services)
    if stored:
        await services.db.read(lambda tx: dialect.require_any_text(tx.connection()))
    key = "new" if stored is None else "current" if stored == schema.revisions()[-1] else "old"
    yield Finding(True, text(f"doctor.database_{key}", kind=dialect.engine.name, schema=stored))


async def runner(services: Services) -> AsyncIterator[Finding]:
    settings, text = services.settings, services.text
    if not settings.github_configured:
        return
    found = await services.sandbox.diagnose()
    if not found.problem:
        yield Finding(True, text("doctor.runner", programs=", ".join(found.programs)))
    elif settings.github_issue_auto_fix_repositories or settings.policy or settings.own_repository:
        raise found.problem
    else:
        yield Finding(True, text("doctor.runner_unused"), found.problem.render(text))


async def policy(services: Services) -> AsyncIterator[Finding]:
    if source := services.settings.policy:
        revision = (await as_written(services)).revision[:12]
        yield Finding(True, services.text("doctor.policy", source=source, revision=revision))
