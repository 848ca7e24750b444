"""Every `GUGABOBO_` setting, one file for each area. A field's docstring is its documentation."""

from gugabobo.config.settings.channels import ChannelSettings
from gugabobo.config.settings.chat import ChatSettings
from gugabobo.config.settings.core import CoreSettings
from gugabobo.config.settings.fixes import FixSettings
from gugabobo.config.settings.github import GitHubSettings
from gugabobo.config.settings.memory import MemorySettings
from gugabobo.config.settings.models import ModelSettings
from gugabobo.config.settings.operations import OperationSettings
from gugabobo.config.settings.projects import ProjectSettings
from gugabobo.config.settings.qq import QQSettings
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
    ChannelSettings,
    QQSettings,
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
    pass
