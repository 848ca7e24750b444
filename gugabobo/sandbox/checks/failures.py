"""The failures that an output names, so that those the base already has can be told from new."""

import re
from collections import Counter

_NAMED = [
    re.compile(pattern, re.M)
    for pattern in (
        r"^(?:FAILED|ERROR) ([^\s(].*?)(?: - .*)?$",  # pytest
        r"^(?:FAIL|ERROR): (\w+ \(.*\))",  # unittest
        r"^ *--- FAIL: (\S+)",  # go
        r"^FAIL\t(\S+(?: \[.*\])?)",  # a go package; "[build failed]" makes it another failure
        r"^test (\S+) \.\.\. FAILED",  # cargo
        r"^ *not ok \d+ (?:- )?(.*)",  # TAP, and node's own runner
        r"^ *✖ (.*) \([\d.]+ms\)",  # node's own runner
        r"^ *● (?!Console)(.+)",  # jest
        r"^ FAIL  (.+)",  # vitest
        r"^(\S+?):\d+:\d+: ([A-Z]+\d+|invalid-syntax)\b",  # ruff and flake8, less the line number
    )
]
LONGEST_LINE = 1000


def named(output: str) -> Counter[str]:
    short = "\n".join(line[:LONGEST_LINE] for line in output.splitlines())
    return Counter(" ".join(found.groups()) for each in _NAMED for found in each.finditer(short))
