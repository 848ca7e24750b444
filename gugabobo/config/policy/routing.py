"""How people hand over work from inside GitHub, and how its state is shown there."""

from typing import Literal, Self

from pydantic import model_validator

from gugabobo.config.policy.base import Label, Mistake, Part, Text
from gugabobo.config.policy.choices import Choices

Action = Literal["run_issue", "review_pr"]


class Trigger(Choices):
    pattern: Text
    """Words that start a line of a comment, like `@engineer`. Not a regular expression."""
    action: Action = "run_issue"


class Route(Choices):
    label: Label
    """Applies to a queued item that also has this label. The first route that fits wins."""


class ReviewRequests(Choices):
    """What happens when someone asks the bot's account for a review."""

    enabled: bool = True
    action: Action = "review_pr"


class Labels(Part):
    queued: Label = "gugabobo:queued"
    running: Label = "gugabobo:running"
    done: Label = "gugabobo:done"
    failed: Label = "gugabobo:failed"
    cancel: Label = "gugabobo:cancel"
    suggestion: Label = "gugabobo:suggestion"
    alert: Label = "gugabobo:alert:"
    """The uid of the alert rule follows it."""

    @model_validator(mode="after")
    def _each_has_one_meaning(self) -> Self:
        names = [name.casefold() for name in self.model_dump().values()]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Mistake("policy.two_meanings", name=twice)
        return self
