from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import PositiveFloat, SecretStr, field_validator, model_validator
from pydantic_core import PydanticCustomError

from gugabobo.config import zones
from gugabobo.config.settings.base import UNSET, Area
from gugabobo.locales import Language


class CoreSettings(Area):
    """General"""

    data_dir: Path = Path(".gugabobo")
    """Holds the database, logs, caches and the generated admin token."""
    database_url: SecretStr = UNSET
    """`postgresql://user:password@host/name`. Unset means SQLite in the data folder."""
    language: Language = "zh"
    """`zh` or `en`: system replies, cards, reviews, the terminal and the dashboard. These follow a
    change at once; errors of jobs and the channels' own words, after a restart."""
    timezone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    """Where a day starts for budgets and reports, and the default zone for reminders."""
    execution_lease_seconds: PositiveFloat = 120
    """How long a silent worker keeps a job before another takes it."""
    execution_heartbeat_seconds: PositiveFloat = 15
    """How often a worker renews its leases."""
    trouble_seconds: PositiveFloat = 60
    """How long the database, GitHub, a code model or Docker may be away before owners are told."""
    disabled: bool = False
    """Pauses all GitHub maintenance, as `gugabobo pause` does. Chat goes on."""

    @field_validator("timezone", mode="before")
    @classmethod
    def _zone_as_in_chat(cls, name: object) -> object:
        return (zones.find(name) or name) if isinstance(name, str) else name

    @model_validator(mode="after")
    def _heartbeat_renews_in_time(self) -> Self:
        if self.execution_heartbeat_seconds >= self.execution_lease_seconds:
            raise PydanticCustomError("slow_heartbeat", "the lease would run out")
        return self
