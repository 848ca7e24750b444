"""From a template to a page. Every value is escaped."""

import json
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gugabobo.locales import terms
from gugabobo.web import credentials
from gugabobo.web.dashboard import diffs, events, needs
from gugabobo.web.visit import Visit, services_of, text_for

ROOT = "/dashboard"
SIGN_IN = f"{ROOT}/sign-in"
STATIC = f"{ROOT}/static"
THEME_COOKIE = "gugabobo_theme"
SECTIONS = {
    "home": ("",),
    "approvals": ("approvals", "pulls"),
    "work": ("tasks", "reviews", "issues", "improvements", "feedback", "projects"),
    "executions": ("executions",),
    "chat": ("chat", "conversations", "memories", "summaries", "people", "drafts", "deliveries"),
    "insights": ("insights",),
    "system": ("settings", "persona", "runtime", "diagnostics", "audit"),
}
"""The navigation: each section's pages, by the first part of their path."""
_TONES = {
    "good": "done success merged completed approved used sent deployed fixed resolved online "
    "pr_open pr_merged proposed pushed reviewed confirmed worthwhile picked passed",
    "bad": "failed failure blocked checks_failed stale critical offline refused unknown",
    "warn": "pending waiting awaiting_approval awaiting_owner changes_ready missing partial "
    "postponed major new stopped",
    "busy": "running queued sending started deploying fixing open triaged",
}
TONES = {state: tone for tone, states in _TONES.items() for state in states.split()}

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent.parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"sections": SECTIONS, "tones": TONES, "root": ROOT, "static": STATIC}
_templates.globals["terms"] = terms
_templates.filters |= {
    "usd": lambda amount: f"${amount:,.{4 if 0 < amount < 0.01 else 2}f}",
    "pretty": partial(json.dumps, ensure_ascii=False, indent=2, default=str),
    "segment": partial(quote, safe=":"),
    # An address from outside may be any scheme, `javascript:` among them.
    "outside": lambda url: url if url.startswith(("https://", "http://")) else "#",
    "diff_files": diffs.files,
    "readable": events.readable,
}


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    text, zone = text_for(request), services_of(request).settings.timezone
    year, theme = datetime.now(zone).year, request.cookies.get(THEME_COOKIE)
    tab = request.scope["path"].removeprefix(ROOT).strip("/").partition("/")[0]

    def when(moment: datetime) -> str:
        local = moment.astimezone(zone)
        return f"{local:%m-%d %H:%M}" if local.year == year else f"{local:%Y-%m-%d %H:%M}"

    html = _templates.get_template(f"{template}.html").render(
        t=lambda key, **values: text(f"web.{key}", **values),
        word=partial(terms.word, text),
        text=text,
        when=when,
        theme=theme if theme in ("light", "dark") else "",
        query=request.query_params,
        tab=tab,
        section=next((name for name, tabs in SECTIONS.items() if tab in tabs), "home"),
        **values,
    )
    return HTMLResponse(html.encode(errors="replace"), status)


async def page(visit: Visit, template: str, **values: object) -> HTMLResponse:
    waiting = await visit.db.read(needs.gather, visit.settings)
    csrf = credentials.csrf_token(visit.request)
    return render(
        visit.request, template, 200, actor=visit.actor, needs=waiting, csrf=csrf, **values
    )
