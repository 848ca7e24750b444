"""Commands in GitHub comments. One starts a line of the writer's own words."""

import re
from collections.abc import Sequence

from gugabobo.config.policy.routing import Trigger
from gugabobo.tasks.posts import own_lines, plain

_RUN = re.compile(r"/gugabobo run\b(?!-)(?: @?([\w-]+))?")
_CANCEL = re.compile(r"/(?:gugabobo )?cancel(?![\w-])", re.ASCII)


def trigger(body: str, triggers: Sequence[Trigger]) -> Trigger | None:
    """The longest pattern wins, so `@reviewer review` is not taken for `@reviewer`."""
    ranked = sorted(triggers, key=lambda item: -len(item.pattern))
    for line in own_lines(body):
        for item in ranked:
            if re.match(rf"{re.escape(plain(item.pattern))}(?![\w/-])", line, re.ASCII):
                return item
        if run := _RUN.match(line):
            return Trigger.model_construct(pattern=run[0], agent=run[1])
    return None


def cancels(body: str) -> bool:
    return any(map(_CANCEL.match, own_lines(body)))
