"""A task as a source found it, with its text frozen."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from gugabobo.config.policy.choices import Choices
from gugabobo.tasks.tables import item_name


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    source: str
    project: str = ""
    repo: str
    repository_id: int
    number: int | None = None
    title: str
    url: str = ""
    head_sha: str = ""
    """Set for a pull request."""
    subject: str
    """What it is about. Two tasks on one subject never run together."""
    key: str = ""
    """The act that asked for it, the same for every install. A key is acted on once."""
    asked_at: datetime | None = None
    """When that was, by GitHub's clock."""
    user: str = ""
    trigger_url: str = ""
    label: str = ""
    """The label that asked for it. Removing it cancels the task."""
    comment_id: int = 0
    """The comment that asked for it. Deleting it cancels the task."""
    last_comment_id: int = 0
    had_cancel_label: bool = False
    """With `last_comment_id`: a signal to stop that is older than the request does not count."""
    done_label: str = ""
    failed_label: str = ""
    review: bool = False
    """It goes to the reviewer, not to the runner."""
    trusted: bool = True
    """If not, it waits for an owner's approval."""
    retried: bool = False
    """An owner has asked for it again, so an earlier answer to its key does not count."""
    by_hand: bool = False
    """Someone is waiting for it at a terminal."""
    announce: bool = False
    """Someone asked for it in chat, and should hear there how it ended."""
    choices: Choices = Field(default_factory=Choices)
    goal: str
    """Trusted: it comes from the code and the policy alone."""
    material: dict[str, str] = Field(default_factory=dict)
    """Untrusted text, by heading."""
    issue_labels: tuple[str, ...] = ()
    """For the issues that it opens."""
    most_issues: int | None = None
    detail: dict[str, str] = Field(default_factory=dict)
    """Whatever its source needs later."""

    @property
    def name(self) -> str:
        return item_name(self.repo, self.number)
