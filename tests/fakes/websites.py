"""The public services that the agent's tools read: Steam, X and the skills repository."""

import json

from aiohttp import web

from tests.fakes.server import FakeServer


class PublicSite(FakeServer):
    def __init__(self):
        super().__init__()
        self.app.middlewares.append(self._expect_no_credential)

    @web.middleware
    async def _expect_no_credential(self, request, handler):
        if "Authorization" in request.headers:
            self.violations.append(f"A credential was sent to {request.path}")
        return await handler(request)


class FakeSteam(PublicSite):
    def __init__(self):
        super().__init__()
        self.apps = {}
        self.app.router.add_get("/api/storesearch/", self._search)
        self.app.router.add_get("/api/appdetails", self._details)
        self.app.router.add_get("/ISteamUserStats/GetNumberOfCurrentPlayers/v1/", self._players)

    def env(self):
        return {"GUGABOBO_STEAM_STORE_URL": self.url, "GUGABOBO_STEAM_API_URL": self.url}

    def game(self, app_id, name, *, cents=None, players=None, about="", kind="app"):
        self.apps[str(app_id)] = {
            "name": name,
            "cents": cents,
            "players": players,
            "about": about,
            "type": kind,
        }

    def _price(self, request, app):
        currency = "CNY" if request.query.get("cc") == "CN" else "USD"
        return {"currency": currency, "initial": app["cents"], "final": app["cents"]}

    async def _search(self, request):
        items = [
            {"type": app["type"], "id": int(app_id), "name": app["name"]}
            | ({"price": self._price(request, app)} if app["cents"] else {})
            for app_id, app in self.apps.items()
            if request.query["term"].lower() in app["name"].lower()
        ]
        return web.json_response({"total": len(items), "items": items})

    async def _details(self, request):
        if not (app_id := request.query["appids"]).isdecimal():
            return web.json_response(None, status=400)
        if not (app := self.apps.get(app_id)):
            return web.json_response({app_id: {"success": False}})
        data = {"name": app["name"], "steam_appid": int(app_id), "is_free": not app["cents"]}
        data |= {"short_description": app["about"], "detailed_description": "<h1>…</h1>"}
        if app["cents"]:
            data["price_overview"] = self._price(request, app)
        return web.json_response({app_id: {"success": True, "data": data}})

    async def _players(self, request):
        if (count := self.apps.get(request.query["appid"], {}).get("players")) is None:
            return web.json_response({"response": {"result": 42}}, status=404)
        return web.json_response({"response": {"player_count": count, "result": 1}})


class FakeX(PublicSite):
    def __init__(self):
        super().__init__()
        self.posts = {}
        """Each account's texts, the oldest first. Any other account shows an empty timeline."""
        self.app.router.add_get("/srv/timeline-profile/screen-name/{name}", self._timeline)

    def env(self):
        return {"GUGABOBO_X_READER_URL": self.url}

    async def _timeline(self, request):
        tweets = (
            {"id_str": str(number), "full_text": text, "created_at": "Mon Jun 01 08:00:00 2026"}
            for number, text in enumerate(self.posts.get(request.match_info["name"], ()), 1)
        )
        entries = [{"type": "tweet", "content": {"tweet": tweet}} for tweet in tweets]
        data = json.dumps({"props": {"pageProps": {"timeline": {"entries": entries}}}})
        data = data.replace("<", "\\u003c")
        page = f'<html><script id="__NEXT_DATA__" type="application/json">{data}</script></html>'
        return web.Response(text=page, content_type="text/html")


class FakeSkills(PublicSite):
    def __init__(self):
        super().__init__()
        self.files = {}
        self.app.router.add_get("/api/repos/FogMoe/agents/git/trees/main", self._tree)
        self.app.router.add_get("/raw/FogMoe/agents/main/{path:.+}", self._raw)

    def env(self):
        return {
            "GUGABOBO_REMOTE_SKILL_API_URL": f"{self.url}/api",
            "GUGABOBO_REMOTE_SKILL_RAW_URL": f"{self.url}/raw",
        }

    async def _tree(self, request):
        kinds = {path.partition("/")[0]: "tree" for path in self.files if "/" in path}
        for path in self.files:
            if "recursive" in request.query or "/" not in path:
                kinds[path] = "blob"
        tree = [{"path": path, "type": kind} for path, kind in kinds.items()]
        return web.json_response({"tree": tree, "truncated": False})

    async def _raw(self, request):
        text = self.files.get(request.match_info["path"])
        return web.Response(text=text or "404: Not Found", status=200 if text else 404)
