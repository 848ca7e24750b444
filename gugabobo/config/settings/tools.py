from pathlib import Path

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from gugabobo.config.settings.base import Area, Url, Words


class ToolSettings(Area):
    """Chat tools"""

    steam_store_url: Url = "https://store.steampowered.com"
    """Steam's store, for search and details."""
    steam_api_url: Url = "https://api.steampowered.com"
    """Steam's Web API, for player counts."""
    steam_timeout_seconds: PositiveFloat = 15
    """The longest that one request to Steam may take."""
    steam_max_response_chars: PositiveInt = 100_000
    """A longer response from Steam is refused."""
    steam_retry_count: NonNegativeInt = 1
    """How many more times a request is made after a network or server fault."""
    steam_country_code: str = "CN"
    """The store region, which decides prices and what is on sale."""
    steam_language: str = "schinese"
    """The store language, as Steam names it."""
    x_reader_profiles: Words = ("ScarletKc_", "woshigugabobo")
    """The only X accounts that the agent may read."""
    x_reader_url: Url = "https://syndication.twitter.com"
    """Serves X's public profile pages for embedding, which need no login."""
    x_reader_timeout_seconds: PositiveFloat = 20
    """The longest that one request to X may take."""
    x_reader_max_chars: PositiveInt = 12_000
    """How much of the posts the model is given."""
    remote_skill_repository: str = "FogMoe/agents"
    """The public GitHub repository that holds the skills."""
    remote_skill_branch: str = "main"
    """The branch that skills are read from."""
    remote_skill_root: str = "skills"
    """The folder in it, with one subfolder for each skill."""
    remote_skill_api_url: Url = "https://api.github.com"
    """Lists that repository. No token is sent."""
    remote_skill_raw_url: Url = "https://raw.githubusercontent.com"
    """Serves that repository's files."""
    remote_skill_timeout_seconds: PositiveFloat = 20
    """The longest that one request for a skill may take."""
    remote_skill_max_chars: PositiveInt = 50_000
    """How much of a skill the model is given."""
    glitter_send_root: Path | None = None
    """Only what lies below this folder can be sent. Unset: `glitter-send` in the data folder."""
    glitter_peers: Words = ()
    """Names for receivers, like `laptop=192.168.1.20,nas=192.168.1.5:45846`."""
    glitter_timeout_seconds: PositiveFloat = 300
    """The longest that a transfer may take, with the wait for the receiver to accept."""
    reminder_max_per_person: NonNegativeInt = 20
    """How many reminders one person may have at a time."""
    reminder_min_interval_minutes: PositiveInt = 30
    """A recurring reminder may not come more often than this."""
