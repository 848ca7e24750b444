"""How a task runs: set by a project, overridden by a source, then by a label."""

from typing import Annotated

from pydantic import PositiveFloat, PositiveInt

from gugabobo.config.policy.base import Id, Part, Text
from gugabobo.config.policy.grants import Grants
from gugabobo.config.settings.base import FINITE


class Choices(Part):
    agent: Id | None = None
    """A profile in `agents/`."""
    model: Text | None = None
    """Overrides the profile's model."""
    max_turns: PositiveInt | None = None
    timeout_seconds: PositiveFloat | None = None
    budget_usd: Annotated[PositiveFloat, FINITE] | None = None
    """The most that one run may cost."""
    grant: Grants | None = None
    """What a run may publish, within what the profile and the repository allow."""
    instructions: Text | None = None
    """Trusted text that says what to do with such a task."""


def layered(*layers: Choices) -> Choices:
    """For each choice, the last layer that makes it."""
    made = {
        name: value
        for layer in layers
        for name in Choices.model_fields
        if (value := getattr(layer, name)) is not None
    }
    return Choices(**made)
