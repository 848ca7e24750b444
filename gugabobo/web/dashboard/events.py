"""A coding CLI's stream of JSON events, cut down to what the agent said and did."""

import json
from collections.abc import Iterator

TELLING = {"text", "name", "tool", "command", "file_path", "filePath", "path", "pattern"}
TELLING |= {"content", "output", "aggregated_output", "error", "message"}
LONGEST_VALUE = 400


def _told(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        # Claude Code lists its own set-up under `system`, and gives each result twice.
        for name, inner in () if value.get("type") == "system" else value.items():
            if not name.startswith("tool_"):
                yield from _told(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _told(inner, key)
    elif isinstance(value, str) and key in TELLING and (words := " ".join(value.split())):
        yield words[:LONGEST_VALUE] + "…" * (len(words) > LONGEST_VALUE)


def _line(line: str) -> str:
    try:
        event = json.loads(line)
        return " · ".join(_told(event)) if isinstance(event, dict) and "type" in event else line
    except (ValueError, RecursionError):
        return line


def readable(log: str) -> str:
    return "\n".join(filter(None, map(_line, log.split("\n"))))
