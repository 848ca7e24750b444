"""The service: credentials, rate limits, ETags and redirects, around the endpoints."""

import hashlib
import json
import re
import secrets
import time
import traceback
from functools import cache, partial

from aiohttp import web

from tests.fakes.github import conformance, graph, smart_http
from tests.fakes.github.repository import Board, Repository
from tests.fakes.github.routing import Call, found, resolve
from tests.fakes.github.topics import Refused
from tests.fakes.server import FakeServer

TOKEN = "ghp_" + "fake0token" * 4
APP_ID = "4242"
AS_APP = re.compile("^/app($|/)|/installation$")


@cache
def _app_key():
    from cryptography.hazmat.primitives.asymmetric import rsa

    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class FakeGitHub(FakeServer):
    def __init__(self, root, *, enterprise=False):
        super().__init__()
        self.root = root
        self.organisation = "acme"
        self.is_organisation = True
        """False makes `acme` a user account."""
        self.login = "gugabobo-bot"
        self.token = TOKEN
        self.tokens = {TOKEN}
        self.other_accounts = {}
        """The login of each token that is not the bot's."""
        self.fine_grained = False
        """Closes the Checks API."""
        self.workflow_scope = False
        self.limit = 5000
        self.charged = 0
        """REST requests that counted against the rate limit."""
        self.graphql_calls = 0
        self.writes = []
        """Each write that was asked for, as its time and "METHOD /path"."""
        self.repositories, self.boards, self.stored = [], [], []
        self.background_merges = {}
        self._races = {}
        self._prefix = "/api/v3" if enterprise else ""
        git = partial(smart_http.serve, self)
        self.app.router.add_route("*", r"/{name:[^/]+/[^/]+}.git/{action:info/refs|git-.+}", git)
        self.app.router.add_get("/storage/{index}", self._storage)
        self.app.router.add_post("/api/graphql" if enterprise else "/graphql", self._graphql)
        self.app.router.add_route("*", self._prefix + "/{path:.*}", self._rest)

    @property
    def api_url(self):
        return self.url + self._prefix

    def env(self):
        return {
            "GUGABOBO_GITHUB_TOKEN": TOKEN,
            "GUGABOBO_GITHUB_API_URL": self.api_url,
            "GUGABOBO_GITHUB_ORGANIZATION": self.organisation,
            "GUGABOBO_GITHUB_WRITE_INTERVAL_SECONDS": "0",
        }

    def install_app(self):
        """Makes the bot an App. Returns the settings, as `world.configure` takes them."""
        from cryptography.hazmat.primitives import serialization as s

        self.login, self.tokens = "gugabobo[bot]", set()
        self.root.mkdir(parents=True, exist_ok=True)
        form = (s.Encoding.PEM, s.PrivateFormat.TraditionalOpenSSL, s.NoEncryption())
        (key := self.root / "app.pem").write_bytes(_app_key().private_bytes(*form))
        return {"github_auth": "app", "github_app_id": APP_ID, "github_app_private_key_file": key}

    def grant(self):
        self.tokens.add(token := f"ghs_{secrets.token_hex(18)}")
        return token

    def add_account(self, login):
        """Gives its token."""
        self.tokens.add(token := f"ghp_{secrets.token_hex(18)}")
        self.other_accounts[token] = login
        return token

    def expire_tokens(self):
        self.tokens.clear()

    def repository(self, name, files=None, owner=None, **how):
        """`files={}` leaves it empty. `how` sets the fields of `Repository`."""
        self.repositories.append(repo := Repository(self, owner or self.organisation, name, **how))
        if files != {}:
            repo.commit(files or {"README.md": f"# {name}\n"}, "First commit")
        return repo

    def project(self, statuses=("Todo", "In Progress", "Done")):
        self.boards.append(board := Board(self.organisation, len(self.boards) + 1, statuses))
        return board

    def find(self, full_name):
        name = full_name.lower()
        matches = (r for r in self.repositories if name in (r.full_name.lower(), *r.old_names))
        return next(matches, None)

    def kind_of(self, login):
        is_organisation = self.is_organisation and login.lower() == self.organisation
        return "Organization" if is_organisation else "User"

    def before(self, pattern, act):
        """Calls `act` once, just ahead of the next REST request whose "METHOD /path" matches."""
        self._races[pattern] = act

    def limit_secondarily(self, pattern=".", retry_after=None, **how):
        message = {"message": "You have exceeded a secondary rate limit. Please wait."}
        headers = {"Retry-After": str(retry_after)} if retry_after else {}
        return self.fail(pattern, status=403, json=message, headers=headers, **how)

    async def _storage(self, request):
        if "Authorization" in request.headers:
            self.violations.append("The token was sent to the storage host")
        return web.Response(body=self.stored[int(request.match_info["index"])])

    def _authenticate(self, request, as_app=False):
        if not request.headers.get("User-Agent"):
            raise Refused(403, "Please make sure your request has a User-Agent header")
        if request.headers.get("X-GitHub-Api-Version", "2022-11-28") != "2022-11-28":
            raise Refused(400, "Unsupported 'X-GitHub-Api-Version'")
        token = request.headers.get("Authorization", "").partition(" ")[2]
        if not (_signed_by_app(token) if as_app else token in self.tokens):
            raise Refused(401, "Bad credentials")
        return token

    def _budget(self, used, resource):
        facts = {"limit": self.limit, "used": used, "remaining": max(self.limit - used, 0)}
        facts |= {"reset": int(time.time()) + 1800, "resource": resource}
        return {f"x-ratelimit-{name}": str(value) for name, value in facts.items()}

    async def _graphql(self, request):
        try:
            self._authenticate(request)
        except Refused as refusal:
            return web.json_response(refusal.body, status=refusal.status)
        body = await request.json()
        self.violations += conformance.query_misfits(body["query"])
        if self.graphql_calls >= self.limit:
            answer = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
        else:
            self.graphql_calls += 1
            if body["query"].lstrip().startswith("mutation"):
                self.writes.append((time.monotonic(), "POST /graphql"))
            answer = graph.execute(self, body["query"], body.get("variables"))
        return web.json_response(answer, headers=self._budget(self.graphql_calls, "graphql"))

    async def _rest(self, request):
        body = await request.read()
        path = request.rel_url.raw_path.removeprefix(self._prefix)
        for pattern in [p for p in self._races if re.search(p, f"{request.method} {path}")]:
            self._races.pop(pattern)()
        token = None
        try:
            token = self._authenticate(request, bool(AS_APP.search(path)))
            if self.charged >= self.limit:
                raise Refused(403, "API rate limit exceeded for user ID 1.")
            response = self._dispatch(request, path, json.loads(body or "{}"), token)
        except Refused as refusal:
            status, headers = refusal.status, refusal.headers
            response = web.json_response(refusal.body, status=status, headers=headers)
        except Exception:
            self.violations.append(f"{request.method} {path}: {traceback.format_exc()}")
            raise
        self.charged += token in self.tokens and response.status != 304
        response.headers.update(self._budget(self.charged, "core"))
        return response

    def _locate(self, request, path):
        """The path by name, and its repository."""
        if match := re.match(r"/repositories/(\d+)", path):
            repo = found(next((r for r in self.repositories if r.id == int(match[1])), None))
            return f"/repos/{repo.full_name}{path[match.end() :]}", repo
        if not (match := re.match("/repos/([^/]+/[^/]+)", path)):
            return path, None
        repo = found(self.find(match[1]))
        if match[1].lower() != repo.full_name.lower():
            moved = f"{self.api_url}/repositories/{repo.id}{path[match.end() :]}"
            location = {"Location": f"{moved}?{request.rel_url.raw_query_string}".rstrip("?")}
            raise Refused(301 if request.method == "GET" else 307, "Moved", headers=location)
        return path, repo

    def _dispatch(self, request, path, body, token):
        path, repo = self._locate(request, path)
        method, query = request.method, dict(request.query)
        if not (endpoint := resolve(method, path)):
            self.violations.append(f"The fake has no {method} {path}")
        template, status, handler, parts = found(endpoint)
        self._hold(method, path, conformance.request_misfits(method, template, query, body))
        if method != "GET" and repo:
            self.writes.append((time.monotonic(), f"{method} {path}"))
            if repo.archived:
                raise Refused(403, "Repository was archived so is read-only.")
        accept = request.headers.get("Accept", "")
        login = self.other_accounts.get(token, self.login)
        call = Call(self, path, parts, query, body, accept, status, login, repo=repo)
        call.is_app = token.startswith("ghs_")
        answer, kind = handler(call), "application/vnd.github.raw"
        if isinstance(answer, dict | list):
            misfits = conformance.response_misfits(method, template, call.status, answer)
            self._hold(method, path, misfits)
            answer, kind = json.dumps(answer).encode(), "application/json"
        if method == "GET" and call.status == 200:
            call.headers["ETag"] = etag = f'W/"{hashlib.sha1(token.encode() + answer).hexdigest()}"'
            if request.headers.get("If-None-Match") == etag:
                return web.Response(status=304, headers={"ETag": etag})
        return web.Response(
            body=answer, status=call.status, headers=call.headers, content_type=kind
        )

    def _hold(self, method, path, misfits):
        self.violations += [f"{method} {path} departs from the description: {m}" for m in misfits]


def _signed_by_app(token):
    import jwt

    try:
        claims = jwt.decode(token, _app_key().public_key(), ["RS256"], issuer=APP_ID)
    except jwt.PyJWTError:
        return False
    return claims["exp"] <= time.time() + 600
