"""What a target needs from outside. The host gathers it, as the runner has no network."""

import asyncio
from datetime import UTC, datetime

from bs4 import BeautifulSoup

from gugabobo.config.policy.sources import MATERIAL, ProactiveSource, Query
from gugabobo.fetching import fetch
from gugabobo.plumbing import clip
from gugabobo.services import Services
from gugabobo.tasks.projects.sources import grafana_api

MOST_CHARS = 40_000
"""For one target, shared among its queries or pages."""
LINE_CHARS = 500
PAGE_CHARS = 2_000_000


async def gather(services: Services, config: ProactiveSource, target: str) -> dict[str, str]:
    match MATERIAL.get(target):
        case "logs":
            found = {
                f"Logs: {q.query}": await _logs(services, q, config.hours) for q in config.logs
            }
        case "metrics":
            found = {
                f"Metrics: {q.query}": await _metrics(services, q, config.hours)
                for q in config.metrics
            }
        case "competitors":
            found = {f"Page: {url}": await _page(services, url) for url in config.competitors}
        case _:
            return {}
    share = MOST_CHARS // len(found)
    return {name: clip(services.redact(text), share) or "(empty)" for name, text in found.items()}


def _time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


async def _logs(services: Services, query: Query, hours: float) -> str:
    streams = await grafana_api.logs(services, query, hours)
    entries = [(value, stream) for stream in streams for value in stream.values]
    lines = (
        # A LogQL query that counts gives a matrix, which is timed in seconds.
        f"{_time(float(value[0]) / (1e9 if stream.stream else 1))} {value[1]}"
        for value, stream in entries
    )
    return "\n".join(sorted((services.redact(line)[:LINE_CHARS] for line in lines), reverse=True))


async def _metrics(services: Services, query: Query, hours: float) -> str:
    return "\n".join(
        f"{series.metric} from {_time(series.values[0][0])} to {_time(series.values[-1][0])}: "
        + " ".join(f"{float(value[1]):.5g}" for value in series.values)
        for series in await grafana_api.metrics(services, query, hours)
        if series.values
    )


async def _page(services: Services, url: str) -> str:
    response = await fetch(services, url, follow=True)
    if "html" not in response.headers["Content-Type"]:
        return response.text[:PAGE_CHARS]
    page = await asyncio.to_thread(BeautifulSoup, response.text[:PAGE_CHARS], "html.parser")
    return " ".join(page.get_text(" ").split())
