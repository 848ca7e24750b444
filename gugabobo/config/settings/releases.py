from pydantic import PositiveFloat

from gugabobo.config.settings.base import Area


class ReleaseSettings(Area):
    """Merging"""

    merge_poll_seconds: PositiveFloat = 15
    """How often a waiting approval looks at CI."""
