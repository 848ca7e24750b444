"""Issues, comments and reactions, with the verbs of the people who make them."""

import itertools
from dataclasses import dataclass, field
from datetime import UTC, datetime

MAINTAINER = "maintainer"
"""Administers every repository, and does whatever a test gives no `by` for."""
new_id = itertools.count(1000).__next__


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Refused(Exception):
    """Becomes an error response."""

    def __init__(self, status, message, errors=None, headers=None):
        super().__init__(message)
        self.status, self.headers = status, headers or {}
        self.body = {"message": message} | ({"errors": errors} if errors else {})


def invalid(message):
    return Refused(422, "Validation Failed", [{"code": "custom", "message": message}])


@dataclass(eq=False, kw_only=True)
class Post:
    author: str | None
    body: str | None
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=now)
    updated_at: str = field(default_factory=now)
    edited_at: str | None = None
    reactions: list = field(default_factory=list)
    """Pairs of login and content."""

    def react(self, content, by=MAINTAINER):
        if (by, content) not in self.reactions:
            self.reactions.append((by, content))

    def thumbs_down(self, by=MAINTAINER):
        self.react("-1", by)

    def edit(self, body):
        self.body = body
        self.updated_at = self.edited_at = now()


@dataclass(eq=False, kw_only=True)
class Comment(Post):
    issue: "Issue" = field(repr=False)

    def delete(self):
        self.issue.comments.remove(self)


@dataclass(eq=False, kw_only=True)
class Issue(Post):
    repo: object = field(repr=False)
    number: int
    title: str
    state: str = "open"
    state_reason: str | None = None
    closed_at: str | None = None
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    events: list = field(default_factory=list, repr=False)

    @property
    def is_open(self):
        return self.state == "open"

    @property
    def reference(self):
        return f"{self.repo.full_name}#{self.number}"

    @property
    def bot_comments(self):
        return [comment for comment in self.comments if comment.author == self.repo.github.login]

    def comment(self, body, by=MAINTAINER):
        self.comments.append(comment := Comment(issue=self, author=by, body=body))
        self.updated_at = now()
        return comment

    def label(self, *names, by=MAINTAINER):
        for name in map(self.repo.label, names):
            if name not in self.labels:
                self.labels.append(name)
                self.record("labeled", by, label=name)

    def unlabel(self, name, by=MAINTAINER):
        self.labels.remove(name := self.repo.label(name))
        self.record("unlabeled", by, label=name)

    def retitle(self, title, by=MAINTAINER):
        self.record("renamed", by, rename={"from": self.title, "to": title})
        self.title = title

    def close(self, by=MAINTAINER, reason="completed"):
        self.state, self.state_reason, self.closed_at = "closed", reason, now()
        self.record("closed", by)

    def reopen(self, by=MAINTAINER):
        self.state, self.state_reason, self.closed_at = "open", "reopened", None
        self.record("reopened", by)

    def record(self, event, by, **details):
        self.updated_at = now()
        self.events.append({"id": new_id(), "event": event, "by": by, "at": now(), **details})
