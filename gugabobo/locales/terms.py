"""Stored names, such as a field's or a state's, as people read them.

A name that the catalogue lacks is shown as it is stored: a source or a channel may bring its own.
"""

import re
from collections.abc import Mapping
from typing import Any

from gugabobo.locales import Catalog, entries

_STATES = "status state outcome approval_status runner_status checks_status ending proof"
GROUPS = dict.fromkeys(_STATES.split(), "") | {
    "kind": "job_",
    "role": "role_",
    "source": "source_",
    "action": "action_",
}
"""The fields that hold a state, each with the prefix that its states may have in `states.toml`."""


def word(text: Catalog, name: str, group: str = "") -> str:
    """A state's name."""
    states, key = entries(text.language, "states"), re.sub("[ .-]", "_", name.lower())
    return states.get(group + key) or states.get(key) or str(name)


def action(text: Catalog, name: str) -> str:
    """Of an entry in the audit log."""
    return entries(text.language, "audit").get(name, name)


def subject(text: Catalog, name: str) -> str:
    """Who or what a record is about, like `api:admin` or `improvement:3`."""
    subjects, (kind, _, number) = entries(text.language, "subjects"), name.partition(":")
    if number.isdecimal() and f"{kind}:" in subjects:
        return subjects[f"{kind}:"].format(id=number)
    return subjects.get(name, name)


def label(text: Catalog, field: str) -> str:
    return entries(text.language, "fields").get(field, field)


def value(text: Catalog, field: str, stored: object) -> str:
    match stored:
        case None:
            return ""
        case bool():
            return text("states.yes" if stored else "states.no")
        case float():
            return f"{stored:.4g}"
        case str() if field in GROUPS:
            return word(text, stored, GROUPS[field])
        case list() | tuple():
            return ", ".join(value(text, field, each) for each in stored)
    return str(stored)


def details(text: Catalog, fields: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The label and value of each field that holds something."""
    pairs = ((label(text, name), value(text, name, stored)) for name, stored in fields.items())
    return [pair for pair in pairs if pair[1]]


def fault(text: Catalog, error: Mapping[str, Any]) -> str:
    """What is wrong with a value, from one of Pydantic's errors."""
    if error["type"] not in entries(text.language, "invalid"):
        return text("invalid.other", cause=error["msg"])
    context = dict(error.get("ctx", {}))
    if "expected" in context:
        context["expected"] = context["expected"].replace(" or ", ", ")
    return text(f"invalid.{error['type']}", **context)
