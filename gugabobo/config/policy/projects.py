"""A project: one repository, a schedule, and sources in order of priority."""

from zoneinfo import ZoneInfo

from pydantic import Field

from gugabobo.config.policy.base import Id, RepoName, Text
from gugabobo.config.policy.choices import Choices
from gugabobo.config.policy.sources import AnySource


class Project(Choices):
    """A file in `projects/`."""

    id: Id = ""
    """Unset, the name of the file."""
    repo: RepoName
    schedule: Text = "0 * * * *"
    """A crontab line."""
    timezone: ZoneInfo | None = None
    """The zone of the schedule. Unset, `GUGABOBO_TIMEZONE`."""
    enabled: bool = True
    sources: tuple[AnySource, ...] = Field(min_length=1)
    """The first that has work wins."""
