"""The agent's last words: its own verdict, and the actions that it proposes."""

import json
import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from gugabobo.plumbing import encodable

MOST_ACTIONS = 10
LONGEST_REPORT = 200_000
Text = Annotated[str, AfterValidator(encodable)]


class Action(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    type: Text
    title: Text = ""
    body: Text = ""
    labels: tuple[Text, ...] = ()


class Report(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    success: bool | None = None
    """None if the agent did not say."""
    title: Text = ""
    summary: Text = ""
    actions: tuple[Action, ...] = ()


def parse(words: str) -> Report:
    """The last outermost JSON object with a verdict. With none, all the words are the summary."""
    words = words[-LONGEST_REPORT:]
    starts = [found.start() for found in re.finditer(r'\{\s*"', words)]
    report, read_to = Report(summary=words.strip()), 0
    for start in starts[-100:]:
        if start < read_to:
            continue
        try:
            data, end = json.JSONDecoder(strict=False).raw_decode(words, start)
            if "success" in data:
                given = {name: value for name, value in data.items() if value is not None}
                report, read_to = _readable_part(given, words[:start].strip(" \n`")), end
        except (ValueError, RecursionError):
            continue
    return report


def _readable_part(given: dict[str, object], summary: str) -> Report:
    """A misshapen title or action must not turn "I failed" into no verdict, which would ship."""
    try:
        return Report.model_validate({"summary": summary, **given})
    except ValidationError as error:
        misshapen = {problem["loc"][0] for problem in error.errors()}
        kept = {name: value for name, value in given.items() if name not in misshapen}
        return Report.model_validate({"summary": summary, **kept})
