"""The core's settings, one file for each area. A field's docstring is its documentation."""

from functools import cached_property

from gugabobo.config.settings.chat import ChatSettings
from gugabobo.config.settings.core import CoreSettings
from gugabobo.config.settings.fixes import FixSettings
from gugabobo.config.settings.github import GitHubSettings
from gugabobo.config.settings.memory import MemorySettings
from gugabobo.config.settings.models import ModelSettings
from gugabobo.config.settings.operations import OperationSettings
from gugabobo.config.settings.projects import ProjectSettings
from gugabobo.config.settings.releases import ReleaseSettings
from gugabobo.config.settings.reports import ReportSettings
from gugabobo.config.settings.review import ReviewSettings
from gugabobo.config.settings.runner import RunnerSettings
from gugabobo.config.settings.tools import ToolSettings
from gugabobo.config.settings.web import WebSettings


class Settings(
    CoreSettings,
    WebSettings,
    ModelSettings,
    ChatSettings,
    MemorySettings,
    ToolSettings,
    GitHubSettings,
    ReviewSettings,
    FixSettings,
    RunnerSettings,
    ReleaseSettings,
    ProjectSettings,
    ReportSettings,
    OperationSettings,
):
    """Each chat platform extends this with its own. `config.catalogue` joins them all."""

    @cached_property
    def owner_accounts(self) -> frozenset[tuple[str, str]]:
        """The platform and user id of each owner named in an `owner_<platform>_ids`."""
        return frozenset(
            (field.removeprefix("owner_").removesuffix("_ids"), user)
            for field, users in self
            if field.startswith("owner_") and field.endswith("_ids")
            for user in users
        )
