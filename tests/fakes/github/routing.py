"""The table of endpoints. A handler is a plain function of a `Call`, named by GitHub's template."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from tests.fakes.github.pulls import Pull
from tests.fakes.github.topics import Refused, invalid

REPO = "/repos/{owner}/{repo}"
MAY_HOLD_SLASHES = {"path", "ref", "basehead", "tree_sha"}
BODY_LIMIT = 65_536
ROUTES = []


def route(method, template, status=200):
    def parameter(match):
        digits = match[1].endswith(("_number", "_id"))
        pattern = r"\d+" if digits else ".*" if match[1] in MAY_HOLD_SLASHES else "[^/]+"
        return f"(?P<{match[1]}>{pattern})"

    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)\}", parameter, template))
        ROUTES.append((method, pattern, template, status, handler))
        # `/commits/{ref}/status` must be tried before `/commits/{ref}`.
        ROUTES.sort(key=lambda entry: -entry[2].count("/"))
        return handler

    return register


def resolve(method, path):
    for wanted, pattern, *rest in ROUTES:
        if wanted == method and (match := pattern.fullmatch(path)):
            return *rest, {name: unquote(value) for name, value in match.groupdict().items()}
    return None


def found(value):
    if value is None:
        raise Refused(404, "Not Found")
    return value


def by_id(items, number):
    return found(next((item for item in items if item.id == int(number)), None))


def within_limit(body):
    if body and len(body) > BODY_LIMIT:
        raise invalid(f"body is too long (maximum is {BODY_LIMIT} characters)")
    return body


@dataclass
class Call:
    github: object
    path: str
    parts: dict
    query: dict
    json: dict
    accept: str
    status: int
    login: str | None = None
    is_app: bool = False
    repo: object = None
    headers: dict = field(default_factory=dict)

    @property
    def topic(self):
        return found(self.repo.topics.get(int(self.parts["issue_number"])))

    @property
    def pull(self):
        topic = self.repo.topics.get(int(self.parts["pull_number"]))
        return found(topic if isinstance(topic, Pull) else None)

    def commit(self, name="ref"):
        return found(self.repo.git.resolve(self.parts[name]))

    def recent(self, posts):
        return [post for post in posts if post.updated_at >= self.query.get("since", "")]

    def page(self, items, shape=lambda item: item):
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        if len(items) > size * number:
            path = self.path
            if self.repo:
                path = re.sub("^/repos/[^/]+/[^/]+", f"/repositories/{self.repo.id}", path)
            query = urlencode(self.query | {"page": number + 1})
            self.headers["Link"] = f'<{self.github.api_url}{path}?{query}>; rel="next"'
        return [shape(item) for item in items[size * (number - 1) : size * number]]

    def wrapped_page(self, key, items, shape):
        return {"total_count": len(items), key: self.page(items, shape)}

    def redirect_to_storage(self, content):
        """As for logs and archives: another host, which must not be sent the token."""
        self.github.stored.append(content)
        origin = self.github.url.replace("127.0.0.1", "localhost")
        self.status = 302
        self.headers["Location"] = f"{origin}/storage/{len(self.github.stored) - 1}"
