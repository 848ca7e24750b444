"""Checks of the whole set-up that change nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from functools import partial

from gugabobo.config.environment import variable
from gugabobo.config.platforms import platforms
from gugabobo.errors import cause_of
from gugabobo.github import Unavailable
from gugabobo.locales import Catalog, entries
from gugabobo.messaging import Finding
from gugabobo.ops.doctor import github, local, remote
from gugabobo.services import Services

PATIENCE_SECONDS = 120
AREAS: dict[str, Callable[[Services], AsyncIterator[Finding]]] = {
    "settings": local.settings,
    "database": local.database,
    "models": remote.models,
    **{name: partial(remote.channel, name) for name in platforms()},
    "github": github.identity,
    "repositories": github.repositories,
    "runner": local.runner,
    "policy": local.policy,
    "grafana": remote.grafana,
}


@dataclass(frozen=True)
class Check:
    area: str
    ok: bool
    text: str
    remedy: str = ""
    needs_rescue: bool = False


async def examine(services: Services, areas: Collection[str] = tuple(AREAS)) -> list[Check]:
    """Never raises. An area that is not set up gives no checks."""
    found = await asyncio.gather(*(_examine(services, area) for area in areas))
    return [check for checks in found for check in checks]


async def _examine(services: Services, area: str) -> list[Check]:
    findings, text = [], services.text
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            async for finding in AREAS[area](services):
                findings.append(finding)
    except Exception as error:
        cause = cause_of(error, text) or repr(error)
        remedy = _remedy(text, area, error)
        findings.append(Finding(False, cause, remedy, needs_rescue=area in platforms()))
    return [Check(area, f.ok, services.redact(f.text), f.remedy, f.needs_rescue) for f in findings]


def _remedy(text: Catalog, area: str, error: Exception) -> str:
    if isinstance(error, Unavailable):
        return text("doctor.github_away_remedy")
    if platform := platforms().get(area):
        names = map(variable, (platform.credential, *platform.rescue))
        return text("doctor.channel_remedy", names=", ".join(names))
    return entries(text.language, "doctor").get(f"{area}_remedy", "")
