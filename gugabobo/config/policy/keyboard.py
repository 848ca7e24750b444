"""Full-width marks where YAML needs its own. Some break a file, and others change its meaning."""

import re
from collections.abc import Iterator
from contextlib import suppress

import yaml

from gugabobo.config.policy.base import Mistake

_MEANT = dict(zip("：，、－＃】］｝“”‘’", ":,,-#]]}\"\"''", strict=True))
_ANY_MARK = re.compile(f"[\u3000{''.join(_MEANT)}]")
_BREAKS_A_LINE = re.compile(
    r"^[ -]*(?:[\w./-]+ *:?)?([：\u3000－＃])"
    r"""|[\[{][^\]}]*([】］｝])\s*$|: "[^"]*([“”])\s*$|: '[^']*([‘’])\s*$""",
    re.ASCII,
)
_CHANGES_A_VALUE = re.compile(r"^([\u3000－＃])|\s(＃)|^([“”‘’])[^“”‘’]*[“”‘’]$|^label(：)")
_JOINS_ITEMS = re.compile("([，、])")
_PROSE = ("name", "description", "instructions")


def _mistake(found: re.Match[str], index: int) -> Mistake:
    if (mark := found[found.lastindex or 0]) not in _MEANT:
        return Mistake("policy.wide_space", line=index + 1)
    return Mistake("policy.wide_mark", line=index + 1, mark=mark, meant=_MEANT[mark])


def blame(text: str, error: yaml.MarkedYAMLError) -> Mistake:
    """The parser stops where it can go no further, which may be lines after the slip."""
    unclosed = re.search("simple key|quoted scalar|flow (sequence|mapping)", error.context or "")
    mark = error.context_mark if unclosed else error.problem_mark
    lines, at = text.splitlines(), mark.line if mark else 0
    suspects = list(enumerate(lines))[at : at + 1]
    if not error.context:  # A line with no colon is read as text that runs on into the next.
        suspects += [pair for pair in enumerate(lines[:at]) if re.match(" *[^ #]", pair[1])][-1:]
    for index, line in suspects:
        if found := _BREAKS_A_LINE.search(line):
            return _mistake(found, index)
    return _changed_value(text) or Mistake("policy.bad_yaml", line=at + 1, cause=error.problem)


def _tokens(text: str) -> Iterator[yaml.Token]:
    with suppress(yaml.YAMLError):
        yield from yaml.scan(text, yaml.SafeLoader)


def check(text: str) -> None:
    """Of a file that parses: `[a，b]` is one label, and `“@bot”` a trigger that nobody types."""
    if _ANY_MARK.search(text) and (mistake := _changed_value(text)):
        raise mistake


def _changed_value(text: str) -> Mistake | None:
    depth, key, before = 0, "", None
    for token in _tokens(text):
        depth += isinstance(token, yaml.FlowSequenceStartToken)
        depth -= isinstance(token, yaml.FlowSequenceEndToken)
        is_prose = isinstance(before, yaml.ValueToken) and key in _PROSE
        if isinstance(token, yaml.ScalarToken) and token.plain and not is_prose:
            joined = _JOINS_ITEMS.search(token.value) if depth else None
            if found := joined or _CHANGES_A_VALUE.search(token.value):
                return _mistake(found, token.start_mark.line if token.start_mark else 0)
        if isinstance(token, yaml.ScalarToken) and isinstance(before, yaml.KeyToken):
            key = token.value
        before = token
    return None
