"""How people hand over work from inside GitHub, and how its state is shown there."""

from typing import Literal

from gugabobo.config.policy.base import Label, Part, Text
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
