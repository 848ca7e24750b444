"""An outcome in words: the verdict, the review's body and each inline comment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gugabobo.config.redaction import MASK
from gugabobo.github.text import MARKER_START, defuse, fence_for, fit
from gugabobo.locales import Catalog
from gugabobo.tasks.review.batches import label
from gugabobo.tasks.review.diff import UNREADABLE
from gugabobo.tasks.review.findings import SEVERITIES, Finding, Outcome
from gugabobo.tasks.review.skips import GAPS, Reason

LONGEST_TITLE = 200
LONGEST_TEXT = 4000
ROOM_FOR_FINDINGS = 36_000
MOST_NAMED = 40


def _run_on(*sentences: str) -> str:
    """Chinese punctuation brings its own space."""
    return "".join(s if s.endswith(("。", "：")) else f"{s} " for s in sentences if s).rstrip()


def verdict(outcome: Outcome, text: Catalog) -> str:
    """About the whole change as it stands, so findings that are still open count."""
    counts = Counter(finding.severity for finding in (*outcome.findings, *outcome.carried))
    parts = (text(f"review.count_{name}", n=counts[name]) for name in SEVERITIES if counts[name])
    found = text("review.findings", counts=text("review.comma").join(parts)) if counts else ""
    if outcome.unread:
        return _run_on(text("review.partial", n=outcome.unread), found)
    looked = outcome.read or Reason.UNCHANGED in outcome.skipped.values()
    return found or text("review.clean" if looked else "review.nothing_to_read")


def code(content: str) -> str:
    content = label(content[:300]).replace("<!--", "<!- -")
    fence = fence_for(content, 1)
    pad = " " if "`" in content else ""
    return f"{fence}{pad}{content}{pad}{fence}"


def title_of(finding: Finding) -> str:
    return " ".join(finding.title.split())[:LONGEST_TITLE]


def _place(finding: Finding) -> str:
    end = f"-{finding.last_line}" if finding.last_line > finding.line else ""
    return code(f"{finding.path}:{finding.line}{end}")


@dataclass(frozen=True)
class Wording:
    outcome: Outcome
    text: Catalog
    for_github: bool = True

    def _inert(self, words: str, *, markdown: bool) -> str:
        return defuse(words, markdown=markdown) if self.for_github else words

    def _prose(self, words: str, limit: int = LONGEST_TEXT) -> str:
        return fit(self._inert(words[: 2 * limit].strip(), markdown=True), limit=limit)

    def _headline(self, finding: Finding) -> str:
        severity = self.text(f"review.{finding.severity}")
        doubt = "" if finding.verified else f" {self.text('review.unverified')}"
        return f"**{severity}**{doubt} · {self._inert(title_of(finding), markdown=False)}"

    def comment(self, finding: Finding) -> str:
        parts = [self._headline(finding), self._prose(finding.scenario)]
        fix = (finding.suggestion or "").removesuffix("\n")
        # GitHub would replace exactly the anchored lines with it, so a cut one is worse than none.
        exact = finding.anchored and not finding.removed and len(fix) <= LONGEST_TEXT
        # Nor may it put a stand-in where the file has a secret, or text in another encoding.
        whole = MASK not in fix and UNREADABLE not in fix + finding.quote
        if fix and exact and whole and not MARKER_START.search(fix):
            parts.append(f"{fence_for(fix)}suggestion\n{fix}\n{fence_for(fix)}")
        return "\n\n".join(parts)

    def body(self, in_body: Sequence[Finding]) -> str:
        room = min(LONGEST_TEXT, max(ROOM_FOR_FINDINGS // (len(in_body) or 1), 300))
        return self._around(self._without_thread(finding, room) for finding in in_body)

    def _without_thread(self, finding: Finding, room: int) -> str:
        hint = self.text("review.dismiss", name=finding.name)
        scenario = self._prose(finding.scenario, room)
        return f"{_place(finding)} {self._headline(finding)}\n<sub>{hint}</sub>\n\n{scenario}"

    def page(self) -> str:
        """The body and the comments together, for a terminal."""
        return self._around(f"{_place(f)} {self.comment(f)}" for f in self.outcome.findings)

    def _around(self, findings: Iterable[str]) -> str:
        """What matters most comes first, in case the end must be cut."""
        outcome, text = self.outcome, self.text
        parts = [
            f"### {verdict(outcome, text)}",
            self._coverage(),
            self._prose(outcome.summary),
            *findings,
            self._list("review.still_open", outcome.carried),
            self._list("review.fixed", outcome.fixed),
            "\n".join(self._skipped()),
            text("review.footer", models=", ".join(outcome.models)) if outcome.models else "",
        ]
        return "\n\n".join(part for part in parts if part)

    def _coverage(self) -> str:
        outcome = self.outcome
        total = len(outcome.read) + len(outcome.skipped) + outcome.unlisted
        parts = [self.text("review.coverage", read=len(outcome.read), total=total)]
        if outcome.since:
            parts.append(self.text("review.since", sha=outcome.since[:7]))
        if outcome.refuted:
            parts.append(self.text("review.refuted", n=outcome.refuted))
        return _run_on(*parts)

    def _list(self, key: str, findings: Sequence[Finding]) -> str:
        rows = [f"- {_place(finding)} {self._headline(finding)}" for finding in findings]
        return "\n".join([self.text(key), *rows]) if rows else ""

    def _skipped(self) -> Iterator[str]:
        groups = defaultdict(list)
        for path, reason in self.outcome.skipped.items():
            groups[reason].append(path)
        if self.outcome.unlisted:
            yield f"- {self.text('review.unlisted', n=self.outcome.unlisted)}"
        for reason in sorted(groups, key=lambda reason: reason not in GAPS):
            paths = groups[reason]
            named = [] if reason == Reason.UNCHANGED else [*map(code, paths[:MOST_NAMED])]
            more = ["…"] if named and len(paths) > MOST_NAMED else []
            heading = self.text(f"review.skipped_{reason}", n=len(paths))
            yield f"- {_run_on(heading, ', '.join(named + more))}"
