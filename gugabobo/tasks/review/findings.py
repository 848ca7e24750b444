"""What the model answers, and what a review makes of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from gugabobo.plumbing import short_hash
from gugabobo.tasks.review.diff import ChangedFile
from gugabobo.tasks.review.skips import GAPS, Reason

Severity = Literal["critical", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")
Kind = Literal["bug", "security", "concurrency", "performance", "compatibility", "style"]
NAME_CHARS = 6
TELLING_QUOTE = 24
"""A shorter line, such as `if err != nil {`, may stand all over a file."""


class Claim(BaseModel):
    path: str
    line: int
    end_line: int | None = None
    removed: bool = Field(False, description="True if the numbers are those of - lines")
    severity: Severity
    kind: Kind
    title: str
    scenario: str = Field(description="The input or state, and what then goes wrong")
    suggestion: str | None = Field(
        None, description="Exact replacement for line to end_line, indented, if that fixes it"
    )

    @field_validator("severity", "kind", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word


class Reading(BaseModel):
    summary: str = Field(description="One or two sentences on what this diff does")
    findings: list[Claim]
    fixed: list[int] = Field([], description="Ids of open findings that this diff fixes")


class Ruling(BaseModel):
    id: int
    reason: str
    stands: bool


class Rulings(BaseModel):
    rulings: list[Ruling]


class Consolidation(BaseModel):
    summary: str = Field(description="Up to four sentences on what the whole change does")
    duplicates: list[int] = Field([], description="Ids of findings that repeat an earlier one")


class Finding(Claim):
    quote: str = ""
    """The text of its first line, by which it is found again when lines move."""
    anchored: bool = False
    """One hunk holds all its lines, so it can be an inline comment."""
    verified: bool = False
    key: str = ""
    """Hidden in its inline comment."""
    id: int | None = None
    """Its row, once it has been published."""

    @property
    def name(self) -> str:
        """What a maintainer writes to dismiss it."""
        return self.key[:NAME_CHARS]

    @property
    def last_line(self) -> int:
        return max(self.end_line or 0, self.line)

    @property
    def rank(self) -> int:
        """0 is the gravest."""
        return SEVERITIES.index(self.severity)


def file_of(claim: Claim, files: Mapping[str, ChangedFile]) -> ChangedFile | None:
    """Models also write paths as a shell or a git diff would."""
    return files.get(claim.path) or files.get(re.sub(r"^[.ab]?/", "", claim.path))


def place(claim: Claim, file: ChangedFile | None) -> Finding:
    """Check a claim's lines against the diff."""
    key = short_hash(claim.model_dump_json())
    finding = Finding(**claim.model_dump(), key=key)
    if file:
        finding.path, finding.removed = file.path, claim.removed or file.status == "removed"
        first = file.span(claim.line, claim.line, removed=finding.removed)
        finding.quote = first[0].text.strip() if first else ""
        finding.anchored = bool(file.span(claim.line, finding.last_line, removed=finding.removed))
    return finding


def follow(finding: Finding, files: Mapping[str, ChangedFile]) -> Finding:
    """An earlier finding at the place that its line has now, or with no quote if that is gone."""
    file = files.get(finding.path)
    if file is None or not finding.quote:
        return finding
    now = file.locate(finding.quote, finding.line, removed=finding.removed)
    if now is None:
        return finding.model_copy(update={"path": file.path, "quote": ""})
    end = finding.last_line + now - finding.line
    return finding.model_copy(update={"path": file.path, "line": now, "end_line": end})


def _alike(one: Finding, other: Finding) -> bool:
    first, second = (finding.title[:200].casefold() for finding in (one, other))
    return SequenceMatcher(None, first, second).ratio() > 0.8


def _no_graver(new: Finding, earlier: Finding) -> bool:
    return new.kind == earlier.kind and new.rank >= earlier.rank


def repeats(new: Finding, earlier: Finding) -> bool:
    """The same kind of fault on an untouched line, or nearly the same words close to it."""
    if new.path != earlier.path:
        return False
    gap = max(new.line - earlier.last_line, earlier.line - new.last_line)
    if not earlier.quote:
        return _alike(new, earlier)
    same_line = gap <= 0 and new.removed == earlier.removed
    return (same_line and _no_graver(new, earlier)) or (gap <= 3 and _alike(new, earlier))


def was_dismissed(new: Finding, dismissed: Iterable[Finding]) -> bool:
    """In any pull request, so only the line's text can say that it is the same one."""
    telling = len(new.quote) >= TELLING_QUOTE
    return any(
        (new.path, new.quote) == (old.path, old.quote)
        and ((telling and _no_graver(new, old)) or _alike(new, old))
        for old in dismissed
    )


def distinct(findings: Iterable[Finding], earlier: Sequence[Finding]) -> list[Finding]:
    """The gravest first, each once."""
    places: dict[tuple[str, int, int], list[Finding]] = {}
    kept = []
    for finding in sorted(findings, key=lambda f: (f.rank, f.path, f.line)):
        here = places.setdefault((finding.path, finding.line, finding.last_line), [])
        known = any(repeats(finding, other) for other in earlier)
        if not known and not any(_alike(finding, other) for other in here):
            here.append(finding)
            kept.append(finding)
    return kept


class Outcome(BaseModel):
    """A finished review, ready to be shown."""

    summary: str = ""
    findings: list[Finding] = []
    carried: list[Finding] = []
    """From earlier reviews, and still open."""
    fixed: list[Finding] = []
    refuted: int = 0
    read: list[str] = []
    skipped: dict[str, Reason] = {}
    unlisted: int = 0
    told_unread: int = 0
    """How many of the unread files are as they were when the earlier review named them."""
    models: list[str] = []
    since: str | None = None
    """The commit of the earlier review, if only what changed after it was read."""

    @property
    def unread(self) -> int:
        return self.unlisted + sum(reason in GAPS for reason in self.skipped.values())

    @property
    def is_news(self) -> bool:
        """A rebase that changed nothing is not."""
        return bool(self.models or self.fixed or self.unread > self.told_unread or not self.since)
