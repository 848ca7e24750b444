"""Public posts of the X accounts named in the settings, from the page that X offers to embed."""

import asyncio
import html
import re

from gugabobo.chat.tools.tool import ChatTool, Context
from gugabobo.chat.tools.websites import decode, items, remembered
from gugabobo.errors import Refusal
from gugabobo.plumbing import pick
from gugabobo.services import Services
from gugabobo.untrusted import untrusted

MOST_PAGE_CHARS = 3_000_000
_PAGE_DATA = re.compile(r'<script id="__NEXT_DATA__"[^<>]*>([^<]*)')


async def read_x_posts(ctx: Context, account: str = "") -> str:
    """Read public X (Twitter) posts of your developers' accounts: one of them, or all if empty."""
    services = ctx.deps.services
    profiles = [name.removeprefix("@") for name in services.settings.x_reader_profiles]
    links = ", ".join(f"https://x.com/{name}" for name in profiles)
    asked = account.strip().removeprefix("@").lower()
    if not (chosen := [name for name in profiles if asked in ("", name.lower())]):
        raise Refusal("tools.x_not_allowed", links=links)
    found = await asyncio.gather(*(_report(services, name, len(chosen)) for name in chosen))
    return "\n\n".join([*found, f"Profiles: {links}"])


async def _report(services: Services, name: str, shared_by: int) -> str:
    try:
        posts = await _posts(services, name)
    except Refusal as refusal:
        return f"@{name}: no post content was retrieved. {refusal} Say so, and invent none."
    most_chars = services.settings.x_reader_max_chars // shared_by
    return untrusted(f"@{name} on X (not always the latest posts)", "\n\n".join(posts), most_chars)


async def _posts(services: Services, name: str) -> list[str]:
    settings = services.settings
    page = await remembered(
        services,
        f"{settings.x_reader_url}/srv/timeline-profile/screen-name/{name}",
        seconds=settings.x_reader_timeout_seconds,
        most_chars=MOST_PAGE_CHARS,
    )
    data = decode(found[1]) if (found := _PAGE_DATA.search(page)) else None
    entries = items(data, "props", "pageProps", "timeline", "entries")
    # Without a login they come by likes, and the cut in length would take the newest. Ids rise.
    tweets = [pick(entry, "content", "tweet") for entry in entries]
    tweets.sort(key=lambda post: str(pick(post, "id_str")).zfill(30), reverse=True)
    posts = [
        f"{pick(post, 'created_at')} https://x.com/{name}/status/{pick(post, 'id_str')}\n"
        + html.unescape(str(post["full_text"]))
        for post in tweets
        if pick(post, "full_text")
    ]
    if not posts:
        raise Refusal("tools.x_needs_login")
    return posts


TOOLS = [ChatTool(read_x_posts)]
