from pydantic import PositiveFloat, PositiveInt

from gugabobo.config.settings.base import Area


class ReviewSettings(Area):
    """Reviews"""

    github_review_enabled: bool = True
    """Review every open pull request of the organisation."""
    github_review_interval_seconds: PositiveFloat = 300
    """How often to look for pull requests."""
    github_review_max_files: PositiveInt = 3000
    """The most files read in one pull request."""
    github_review_max_patch_chars: PositiveInt = 120_000
    """The most diff text in one model call."""
    github_review_drafts: bool = False
    """Review drafts too, without waiting until they are marked ready."""
    github_review_style: bool = False
    """Allow remarks on style as well as defects."""
