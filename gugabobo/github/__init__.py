"""GitHub's API as typed verbs. `models` has what they return, `text` makes words safe to post."""

from gugabobo.github.client import GitHub, Repo
from gugabobo.github.errors import Missing, Rejected, Unavailable

__all__ = ["GitHub", "Missing", "Rejected", "Repo", "Unavailable"]
