"""Steam's store and player counts. SteamDB has no public API, so it is only linked."""

import asyncio
import html
from typing import Any
from urllib.parse import quote

from gugabobo.chat.tools.tool import ChatTool, Context
from gugabobo.chat.tools.websites import decode, items, read
from gugabobo.db import Json
from gugabobo.errors import Refusal
from gugabobo.plumbing import pick
from gugabobo.services import Services
from gugabobo.untrusted import untrusted

MOST_RESULTS = 8
MOST_CHARS = 6000
MOST_QUERY_CHARS = 200


async def steam_lookup(ctx: Context, query: str = "", app_id: int = 0) -> str:
    """Search Steam by name (query), or get a game's details, price and players now (app_id).

    There is no price history: give the SteamDB link for that.
    """
    services, query = ctx.deps.services, query.strip()[:MOST_QUERY_CHARS]
    if not (app_id or query):
        raise Refusal("tools.steam_needs_query")
    try:
        found = await (_details(services, app_id) if app_id else _search(services, query))
    except Refusal as refusal:
        links = _links(app_id) if app_id else _search_links(query)
        raise Refusal("tools.steam_failed", cause=refusal, **links) from None
    return untrusted("Steam", found, MOST_CHARS)


def _links(app_id: object) -> Json:
    return {
        "store": f"https://store.steampowered.com/app/{app_id}/",
        "steamdb": f"https://steamdb.info/app/{app_id}/",
    }


def _search_links(query: str) -> Json:
    return {
        "store": f"https://store.steampowered.com/search/?term={quote(query)}",
        "steamdb": f"https://steamdb.info/search/?a=app&q={quote(query)}",
    }


async def _get(services: Services, url: str, **query: str | int) -> Any:
    settings = services.settings
    text = await read(
        services,
        url,
        query,
        seconds=settings.steam_timeout_seconds,
        most_chars=settings.steam_max_response_chars,
        retries=settings.steam_retry_count,
    )
    return decode(text)


async def _store(services: Services, path: str, **query: str | int) -> Any:
    settings = services.settings
    region = {"cc": settings.steam_country_code, "l": settings.steam_language}
    return await _get(services, f"{settings.steam_store_url}/api/{path}", **query, **region)


async def _search(services: Services, query: str) -> Json:
    found = items(await _store(services, "storesearch/", term=query), "items")
    games = [
        {"app_id": pick(app, "id"), "name": pick(app, "name"), "price": _price(pick(app, "price"))}
        | _links(pick(app, "id"))
        for app in found
        if pick(app, "type") == "app"
    ]
    return {"results": games[:MOST_RESULTS], **_search_links(query)}


async def _details(services: Services, app_id: int) -> Json:
    answer, players = await asyncio.gather(
        _store(services, "appdetails", appids=app_id), _players(services, app_id)
    )
    if not pick(app := pick(answer, str(app_id), "data"), "name"):
        raise Refusal("tools.steam_unknown_app", region=services.settings.steam_country_code)
    return {
        "app_id": app_id,
        "name": app["name"],
        **_links(app_id),
        "price": "free" if app.get("is_free") else _price(app.get("price_overview")),
        "current_players": players,
        "released": pick(app, "release_date", "date"),
        "developers": app.get("developers"),
        "genres": [pick(genre, "description") for genre in items(app, "genres")],
        "platforms": app.get("platforms"),
        "description": html.unescape(str(app.get("short_description", ""))),
    }


async def _players(services: Services, app_id: int) -> object:
    url = f"{services.settings.steam_api_url}/ISteamUserStats/GetNumberOfCurrentPlayers/v1/"
    try:
        return pick(await _get(services, url, appid=app_id), "response", "player_count")
    except Refusal as refusal:
        return f"unknown: {refusal}"


def _price(price: Any) -> str:
    match price:
        case {"currency": currency, "initial": int(usual), "final": int(now)}:
            before = f" (usually {usual / 100:.2f})" if usual > now else ""
            return f"{now / 100:.2f} {currency}{before}"
    return "not listed"


TOOLS = [ChatTool(steam_lookup)]
