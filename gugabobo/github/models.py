"""What the client returns: the fields that we use, flattened. Unknown fields are ignored."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MergeMethod = Literal["squash", "merge", "rebase"]
Side = Literal["LEFT", "RIGHT"]
MOST_FILES = 3000
"""GitHub lists no more of a pull request; `Pull.changed_files` has the true count."""
GHOST = "ghost"
"""The login of a deleted account."""


def _at(*path: str, default: object = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


def _each(key: str) -> BeforeValidator:
    return BeforeValidator(lambda items: [i[key] if isinstance(i, dict) else i for i in items])


Names = Annotated[tuple[str, ...], _each("name")]
Logins = Annotated[tuple[str, ...], _each("login")]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, data: object) -> object:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Identity(Model):
    """Who the bot is on GitHub. `name` and `email` sign its commits."""

    login: str
    id: int
    name: str
    email: str

    def is_me(self, login: str) -> bool:
        return login.casefold() == self.login.casefold()

    def is_another_person(self, login: str) -> bool:
        return not self.is_me(login) and not login.endswith("[bot]")


class Repository(Model):
    id: int
    name: str
    full_name: str
    description: str = ""
    default_branch: str = ""
    clone_url: str = ""
    html_url: str = ""
    archived: bool = False
    disabled: bool = False
    has_issues: bool = True


class Topic(Model):
    """What issues and pull requests share."""

    id: int
    node_id: str = ""
    number: int
    title: str
    body: str = ""
    state: str
    author: str = _at("user", "login", default=GHOST)
    labels: Names = ()
    html_url: str = ""
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    def has_label(self, name: str) -> bool:
        return name.casefold() in (label.casefold() for label in self.labels)


class Issue(Topic):
    state_reason: str | None = None
    comments: int = 0
    is_pull: Annotated[bool, BeforeValidator(bool)] = _at("pull_request", default=False)


class Pull(Topic):
    draft: bool = False
    head_sha: str = _at("head", "sha")
    head_ref: str = _at("head", "ref")
    head_repository: str | None = _at("head", "repo", "full_name", default=None)
    head_pushed_at: datetime | None = _at("head", "repo", "pushed_at", default=None)
    """The last push to any branch there, by GitHub's clock. A commit's own date proves nothing."""
    base_sha: str = _at("base", "sha")
    base_ref: str = _at("base", "ref")
    repository: str = _at("base", "repo", "full_name")
    repository_id: int = _at("base", "repo", "id")
    archived: bool = _at("base", "repo", "archived", default=False)
    requested_reviewers: Logins = ()
    merged_at: datetime | None = None
    merge_commit_sha: str | None = None
    """A test commit until the pull request is merged."""
    stack_base: str | None = _at("stack", "base", "ref", default=None)
    # Lists leave out the rest.
    mergeable: bool | None = None
    """None while GitHub is still working it out."""
    additions: int = 0
    deletions: int = 0
    changed_files: int | None = None

    @property
    def merged(self) -> bool:
        return self.merged_at is not None

    @property
    def from_fork(self) -> bool:
        return self.head_repository != self.repository


class ChangedFile(Model):
    path: str = _at("filename")
    previous_path: str | None = _at("previous_filename", default=None)
    status: str
    sha: str | None = None
    """Of the blob."""
    additions: int = 0
    deletions: int = 0
    patch: str | None = None
    """From the first `@@`. None for binary files, large ones and pure renames."""


class Commit(Model):
    sha: str
    message: str = _at("commit", "message")
    author_login: str | None = _at("author", "login", default=None)
    author_email: str = _at("commit", "author", "email", default="")
    date: datetime | None = _at("commit", "committer", "date", default=None)
    parents: Annotated[tuple[str, ...], _each("sha")] = ()


class TreeEntry(Model):
    path: str
    sha: str
    mode: str
    size: int = 0


class Tree(Model):
    files: tuple[TreeEntry, ...]
    truncated: bool = False


class Comment(Model):
    id: int
    node_id: str = ""
    body: str = ""
    author: str = _at("user", "login", default=GHOST)
    html_url: str = ""
    issue_url: str = ""
    created_at: datetime
    updated_at: datetime

    @property
    def number(self) -> int:
        """Of the issue or pull request."""
        return int(self.issue_url.rpartition("/")[2])


class ReviewComment(Comment):
    issue_url: str = _at("pull_request_url", default="")
    path: str
    line: int | None = None
    """None once the comment is outdated."""
    start_line: int | None = None
    original_line: int | None = None
    side: Side = "RIGHT"
    review_id: int | None = _at("pull_request_review_id", default=None)
    in_reply_to_id: int | None = None
    thumbs_up: int = _at("reactions", "+1", default=0)
    thumbs_down: int = _at("reactions", "-1", default=0)


class NewComment(Model):
    """An inline comment to post. A range runs from `start_line` to `line`, inside one hunk."""

    path: str
    line: int
    body: str
    side: Side = "RIGHT"
    start_line: int | None = None


class Review(Model):
    id: int
    node_id: str = ""
    body: str = ""
    author: str = _at("user", "login", default=GHOST)
    state: str
    html_url: str = ""


class Reaction(Model):
    content: str
    """As REST spells it: "+1", "-1", "eyes" and so on."""
    author: str = _at("user", "login", default=GHOST)


class ThreadComment(Model):
    id: int
    author: str
    body: str


class Thread(Model):
    id: str
    path: str
    line: int | None = None
    resolved: bool
    resolved_by: str | None = None
    outdated: bool
    comments: tuple[ThreadComment, ...]
    thumbs_down: tuple[str, ...] = ()
    """Who gave the first comment one."""


class IssueEvent(Model):
    id: int
    event: str
    """labeled, unlabeled, review_requested, closed and so on."""
    actor_login: str = _at("actor", "login", default=GHOST)
    label_name: str | None = _at("label", "name", default=None)
    reviewer: str | None = _at("requested_reviewer", "login", default=None)
    created_at: datetime


class Check(Model):
    name: str
    state: Literal["pending", "success", "skipped", "failure"]
    """Neutral counts as skipped; cancelled, timed out and the like as failure."""
    url: str = ""
    summary: str = ""
    job_id: int | None = None
    """Set when Actions has a log."""


class WorkflowRun(Model):
    id: int
    name: str = ""
    workflow_id: int
    check_suite_id: int | None = None
    head_sha: str
    head_branch: str = ""
    status: str = "queued"
    conclusion: str | None = None
    html_url: str = ""
    created_at: datetime


class ProjectItem(Model):
    id: str
    status: str | None = None
    repository: str
    number: int
    title: str
    is_pull: bool
    is_open: bool
    updated_at: datetime
