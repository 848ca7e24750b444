"""The agent's last words: its own verdict, and the actions that it proposes."""

import json
import re

from pydantic import BaseModel, ConfigDict, ValidationError

MOST_ACTIONS = 10
LONGEST_REPORT = 200_000


class Action(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    type: str
    title: str = ""
    body: str = ""
    labels: tuple[str, ...] = ()


class Report(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    success: bool | None = None
    """None if the agent did not say."""
    title: str = ""
    summary: str = ""
    actions: tuple[Action, ...] = ()


def parse(words: str) -> Report:
    """The last JSON object that has a verdict. With none, all the words are the summary."""
    words = words[-LONGEST_REPORT:]
    starts = [found.start() for found in re.finditer(r'\{\s*"', words)]
    for start in reversed(starts[-100:]):
        try:
            data, _ = json.JSONDecoder(strict=False).raw_decode(words, start)
            if "success" in data:
                given = {name: value for name, value in data.items() if value is not None}
                return _readable_part(given, words[:start].strip(" \n`"))
        except (ValueError, RecursionError):
            continue
    return Report(summary=words.strip())


def _readable_part(given: dict[str, object], summary: str) -> Report:
    """A misshapen title or action must not turn "I failed" into no verdict, which would ship."""
    try:
        return Report.model_validate({"summary": summary, **given})
    except ValidationError as error:
        misshapen = {problem["loc"][0] for problem in error.errors()}
        kept = {name: value for name, value in given.items() if name not in misshapen}
        return Report.model_validate({"summary": summary, **kept})
