import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from gugabobo.config.settings.base import UNSET, Area, Url


def _account(value: str) -> str:
    """People paste the address of its page, or mention it."""
    return re.sub(r"^(https?://[^/]+/|github\.com/|@)(orgs/)?", "", value).rstrip("/")


Account = Annotated[str, AfterValidator(_account)]


class GitHubSettings(Area):
    """GitHub"""

    github_auth: Literal["token", "app", "gh"] = "token"
    """Where the token comes from: `GITHUB_TOKEN`, a GitHub App, or the local `gh` login."""
    github_token: SecretStr = UNSET
    """A personal access token, best of an account made for the bot."""
    github_app_id: str = ""
    """The GitHub App's id or client id."""
    github_app_private_key_file: Path | None = None
    """The App's private key, as the `.pem` file that GitHub gave."""
    github_app_installation_id: int | None = None
    """Unset, the App's installation on `GITHUB_ORGANIZATION`, or else on `GITHUB_OWNER`."""
    github_api_url: Url = "https://api.github.com"
    """For GitHub Enterprise, `https://HOST/api/v3`."""
    github_organization: Account = ""
    """The organisation or user account whose repositories are scanned. With an App, a change needs
    a restart."""
    github_owner: Account = ""
    """With `GITHUB_REPO`, the bot's own repository, which improvements change. With an App and no
    organisation, a change needs a restart."""
    github_repo: str = ""
    """The name of the bot's own repository."""
    git_author_name: str = ""
    """The author of the bot's commits. Unset, the authenticated account."""
    git_author_email: str = ""
    """Unset, the authenticated account's no-reply address."""
    github_write_interval_seconds: float = Field(1, ge=0, le=60)
    """The time between writes. GitHub asks for one second."""
    github_concurrency: int = Field(10, ge=1, le=50)
    """How many requests to GitHub may be under way at once."""

    @property
    def github_configured(self) -> bool:
        return self.github_auth != "token" or bool(self.github_token.get_secret_value())

    @property
    def own_repository(self) -> str:
        """As `owner/name`. Empty unless both are set."""
        named = self.github_owner and self.github_repo
        return f"{self.github_owner}/{self.github_repo}" if named else ""
