"""What the host looks for in a change before it may be pushed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from gugabobo.locales import Catalog
from gugabobo.sandbox.changes import LINK, SUBMODULE, Change, FileChange, is_test

ALWAYS_PROTECTED = (".github/workflows/", ".github/actions/")
"""A change to these could rewrite the merge gate, so only a `!` pattern lifts them."""
MOST_FILES = 300
LARGEST_PATCH = 2_000_000
_TEST = re.compile(
    r"^[ \t]*(?:(?:async )?def test|func Test|#\[(?:\w+::)?test\b|(?:it|test)\(|@Test\b)", re.M
)
_ASSERTION = re.compile(r"\bassert|\bexpect\(|\braises\(|\bt\.(?:Error|Fatal)|\brequire\.[A-Z]")
_SKIP = re.compile(
    r"\b(?:mark|pytest|unittest|self|it|test|describe|t)\.(?:[sS]kip|xfail|expectedFailure|only)"
    r"|\bx(?:it|describe)\(|@Disabled|\bcollect_ignore"
)
_SKIP_OUTSIDE_TEST_FILES = re.compile(r"#\[ignore|--deselect")


@dataclass(frozen=True)
class Finding:
    kind: str
    """Blocks: secret, size, link, submodule, protected. Flags: test_deleted, test_weakened."""
    path: str = ""

    def render(self, text: Catalog) -> str:
        limits = {"files": MOST_FILES, "megabytes": LARGEST_PATCH // 1_000_000}
        return text(f"sandbox.found_{self.kind}", path=self.path, **limits)


@dataclass(frozen=True)
class Screening:
    blocks: tuple[Finding, ...]
    """Any of these forbids the push."""
    flags: tuple[Finding, ...]
    """These are for the person who decides."""


def guard(protected: Sequence[str]) -> Callable[[str], bool]:
    """A test for paths. The patterns are as in `.gitignore`, matched in any letter case."""
    from pathspec import GitIgnoreSpec

    guarded = GitIgnoreSpec.from_lines(
        pattern.lower() for pattern in (*ALWAYS_PROTECTED, *protected)
    )
    return lambda path: guarded.match_file(path.lower())


def screen(
    change: Change, redact: Callable[[str], str], protected: Sequence[str] = ()
) -> Screening:
    if len(change.files) > MOST_FILES or len(change.patch) > LARGEST_PATCH:
        return Screening((Finding("size"), *_secrets(change, redact)), ())
    is_protected = guard(protected)
    blocks, flags = list(_secrets(change, redact)), []
    for file in change.files:
        path = redact(file.path)
        if is_protected(file.path):
            blocks.append(Finding("protected", path))
        if file.mode == LINK and _escapes(file):
            blocks.append(Finding("link", path))
        if SUBMODULE in (file.old_mode, file.mode):
            blocks.append(Finding("submodule", path))
        if file.status == "deleted" and is_test(file.path):
            flags.append(Finding("test_deleted", path))
        elif _weakens_tests(file):
            flags.append(Finding("test_weakened", path))
    return Screening(tuple(blocks), tuple(flags))


def _secrets(change: Change, redact: Callable[[str], str]) -> Iterator[Finding]:
    for file in change.files:
        if any(redact(text) != text for text in (file.path, file.added_text)):
            yield Finding("secret", redact(file.path))


def _escapes(link: FileChange) -> bool:
    """A `..` after a name counts too, because that name may itself be a link."""
    target = link.added_text.replace("\\", "/")
    steps = [step.lower() for step in target.split("/") if step not in ("", ".")]
    downward = list(dropwhile(lambda step: step == "..", steps))
    too_high = len(steps) - len(downward) > link.path.count("/")
    return too_high or bool(re.match("/|[A-Za-z]:", target) or {"..", ".git"} & set(downward))


def _weakens_tests(file: FileChange) -> bool:
    def gained(pattern: re.Pattern[str]) -> int:
        return len(pattern.findall(file.added_text)) - len(pattern.findall(file.removed_text))

    loosened = is_test(file.path) and (gained(_ASSERTION) < 0 or gained(_SKIP) > 0)
    return loosened or gained(_TEST) < 0 or gained(_SKIP_OUTSIDE_TEST_FILES) > 0
