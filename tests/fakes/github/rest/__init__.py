"""The REST endpoints. Importing a module puts its handlers in the table."""

from tests.fakes.github.rest import accounts, checks, contents, issues, merging, pulls

__all__ = ["accounts", "checks", "contents", "issues", "merging", "pulls"]
