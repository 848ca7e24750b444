from pydantic import PositiveFloat, SecretStr

from gugabobo.config.settings.base import UNSET, Area, Url


class ProjectSettings(Area):
    """Projects and policy"""

    policy: str = ""
    """A policy folder, or `github:ORG/REPO[@ref]`."""
    policy_poll_seconds: PositiveFloat = 60
    """How often to look for a changed policy, and for work that people hand over on GitHub."""
    cancel_poll_seconds: PositiveFloat = 15
    """How often a running task looks on GitHub for a signal to stop."""
    github_webhook_secret: SecretStr = UNSET
    """Turns on `POST /github/webhook`, which brings the next scan forward."""
    grafana_url: Url = ""
    """Grafana's address, for alerts, logs and metrics."""
    grafana_token: SecretStr = UNSET
    """The token of a Grafana service account with the Viewer role."""
