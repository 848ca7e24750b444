"""Posts a digest to a Slack incoming webhook, whose address is the secret."""

import html
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import quote

from gugabobo import fence
from gugabobo.config import Settings
from gugabobo.db import Json
from gugabobo.errors import Later, Outage, Refusal
from gugabobo.jobs import Job, JobKind
from gugabobo.messaging import outbox
from gugabobo.reports.digest import Digest, Line
from gugabobo.reports.periods import DAY
from gugabobo.services import Services

GIVE_UP = JobKind("reports.slack_failed")
POST = JobKind("reports.slack", "github", max_attempts=10, on_failure=GIVE_UP)
LONGEST_SECTION = 3000
TIMEOUT_SECONDS = 20
LONGEST_WAIT_SECONDS = 3600


class Unreachable(Outage):
    """Worth another try."""


def payload(digest: Digest) -> Json:
    """A digest's own limits on lines keep it under Slack's 50 blocks."""
    blocks = [{"type": "header", "text": {"type": "plain_text", "text": digest.title}}]
    for heading, lines in digest.sections.items():
        # Without `verbatim`, Slack turns a bare @here in a title into a mention.
        blocks += [
            {"type": "section", "text": {"type": "mrkdwn", "text": part, "verbatim": True}}
            for part in _packed(f"*{_escape(heading)}*", lines)
        ]
    return {"text": digest.title, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _packed(part: str, lines: list[Line]) -> Iterator[str]:
    for line in lines:
        shown = _escape(line.text)
        shown = f"• <{quote(line.url, safe=':/#%')}|{shown}>" if line.url else f"• {shown}"
        if len(part) + len(shown) >= LONGEST_SECTION:
            yield part
            part = shown
        else:
            part += f"\n{shown}"
    yield part


async def post(settings: Settings, digest: Digest) -> None:
    import httpx

    if not (url := settings.slack_webhook_url.get_secret_value()):
        return
    fence.check()
    try:
        async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as client:
            reply = await client.post(url, json=payload(digest))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(type(error).__name__) from None
    cause = f"{reply.status_code} {' '.join(reply.text[:100].split())}"
    if reply.status_code == 429:
        wait = reply.headers.get("Retry-After", "")
        raise Later(min(int(wait) if wait.isdecimal() else 60, LONGEST_WAIT_SECONDS), cause)
    if reply.is_server_error:
        raise Unreachable(cause)
    if not reply.is_success:
        raise Refusal("reports.slack_refused", cause=cause)


async def deliver(services: Services, job: Job) -> None:
    if datetime.now(UTC) - job.created_at > DAY:
        raise Refusal("reports.slack_late")
    await post(services.settings, Digest.model_validate(job.args["digest"]))


async def give_up(services: Services, job: Job) -> None:
    words = services.text("reports.slack_failed", cause=job.args["failure"]["error"] or "-")
    await job.commit(outbox.notify_owners, services.settings, words, topic="digest:slack")
