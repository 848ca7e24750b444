from typing import Literal

from pydantic import SecretStr

from gugabobo.config.settings.base import UNSET, Area, Url


class GitHubSettings(Area):
    """GitHub"""

    github_auth: Literal["token", "app", "gh"] = "token"
    """Where the token comes from: `GITHUB_TOKEN`, a GitHub App, or the local `gh` login."""
    github_token: SecretStr = UNSET
    """A personal access token, best of an account made for the bot."""
    github_api_url: Url = "https://api.github.com"
    """For GitHub Enterprise, `https://HOST/api/v3`."""
    github_organization: str = ""
    """The organisation or user account whose repositories are scanned."""
    github_owner: str = ""
    """With `GITHUB_REPO`, the bot's own repository, which improvements change."""
    github_repo: str = ""
    """The name of the bot's own repository."""
    git_author_name: str = ""
    """The author of the bot's commits. Unset, the authenticated account."""
    git_author_email: str = ""
    """Unset, the authenticated account's no-reply address."""
