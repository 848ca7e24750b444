from gugabobo.config.settings.base import Area


class ProjectSettings(Area):
    """Projects and policy"""

    policy: str = ""
    """A policy folder, or `github:ORG/REPO[@ref]`."""
