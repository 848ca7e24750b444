from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gugabobo.config.settings.base import Area, Words


class FixSettings(Area):
    """Issues and fixes"""

    github_issue_enabled: bool = True
    """Evaluate the organisation's open issues."""
    github_issue_interval_seconds: PositiveFloat = 600
    """How often to look for issues."""
    github_issue_max_per_scan: PositiveInt = 20
    """The most issues that one scan evaluates."""
    github_issue_min_confidence: float = Field(0.75, ge=0, le=1)
    """The confidence that a worthwhile issue needs to be fixed."""
    github_issue_auto_fix_enabled: bool = True
    """Fix worthwhile issues in the repositories listed next."""
    github_issue_auto_fix_repositories: Words = ()
    """`owner/repo` names, comma-separated, where the bot may push a branch and open a PR."""
    fix_max_repairs: NonNegativeInt = 2
    """How often failing checks go back to the agent before a pull request is given up."""
    fix_max_pull_repairs: NonNegativeInt = 3
    """How often red CI, a conflict or a review comment may start a repair of one pull request."""

    def lists_for_fixes(self, repo: str) -> bool:
        return repo.lower() in map(str.lower, self.github_issue_auto_fix_repositories)
