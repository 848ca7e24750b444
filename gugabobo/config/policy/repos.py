"""What holds for one repository."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from gugabobo.config.policy.base import Id, Mistake, Part, Text
from gugabobo.config.policy.grants import ALL, Grants


def _path_pattern(pattern: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise Mistake("policy.bad_pattern", name=pattern) from None
    return pattern


PathPattern = Annotated[Text, AfterValidator(_path_pattern)]


class Repo(Part):
    default_branch: str = ""
    """The branch that work starts from. Unset, the default branch on GitHub."""
    agents: tuple[Id, ...] = ()
    """The only profiles that may work here. The first takes work that names none."""
    allowed_operations: Grants = ALL
    """The most that any task may publish here."""
    required_checks: tuple[Text, ...] = ("test",)
    """CI checks that must succeed before a merge."""
    ignored_checks: tuple[Text, ...] = ()
    """CI checks that do not hold up a merge, unless they are also required."""
    merge_method: Literal["merge", "squash", "rebase"] | None = None
    """Unset, one that the repository allows."""
    setup: tuple[Text, ...] | None = None
    """Shell commands that run in the runner before the checks. Unset, they are detected."""
    checks: tuple[Text, ...] | None = None
    """Shell commands that a change must pass in the runner. Unset, they are detected."""
    protected_paths: tuple[PathPattern, ...] = ()
    """Paths that no agent may change, as in .gitignore, besides `.github/workflows/` and
    `.github/actions/`. `!.github/workflows/` lifts that one."""
    review_skip: tuple[PathPattern, ...] = ()
    """Paths that reviews leave out, as in .gitignore."""
