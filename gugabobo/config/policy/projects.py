"""A project: one repository, a schedule, and sources in order of priority."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from gugabobo.config import zones
from gugabobo.config.policy.base import Id, Mistake, RepoName, Text
from gugabobo.config.policy.choices import Choices
from gugabobo.config.policy.sources import LabelSource, SourceConfig, kinds

if TYPE_CHECKING:
    AnySource = SourceConfig
else:
    AnySource = Annotated[reduce(or_, kinds().values()), Field(discriminator="type")]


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

    @property
    def label_sources(self) -> list[LabelSource]:
        return [source for source in self.sources if isinstance(source, LabelSource)]

    @property
    def labels(self) -> set[str]:
        """Those that ask it for work, in folded case."""
        return {rule.label.casefold() for source in self.label_sources for rule in source.labels}

    @field_validator("timezone", mode="before")
    @classmethod
    def _known_zone(cls, name: object) -> ZoneInfo:
        if not (zone := zones.find(str(name))):
            raise Mistake("policy.bad_zone", name=name)
        return zone
