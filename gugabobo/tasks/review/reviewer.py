"""Reads a change in batches, tries to refute what it finds, and consolidates what stands."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gugabobo.config import Settings
from gugabobo.errors import Refusal
from gugabobo.llm import ModelError
from gugabobo.spend import BudgetSpent
from gugabobo.tasks.review import findings, plan, prompts
from gugabobo.tasks.review.batches import Batch
from gugabobo.tasks.review.findings import Consolidation, Finding, Outcome, Reading, Rulings
from gugabobo.tasks.review.questions import Questions
from gugabobo.tasks.review.skips import Reason
from gugabobo.tasks.review.source import Change

log = logging.getLogger(__name__)
CLAIMS_AT_ONCE = 12


@dataclass(frozen=True)
class History:
    """What earlier reviews left behind."""

    since: str | None = None
    patches: Mapping[str, str] = field(default_factory=dict)
    open: Sequence[Finding] = ()
    dismissed: Sequence[Finding] = ()
    """Anywhere in the repository."""


@dataclass
class Reviewer:
    settings: Settings
    questions: Questions
    change: Change
    history: History = field(default_factory=History)
    skip: Sequence[str] = ()
    instructions: str = ""
    will_retry: bool = False
    """A provider's passing fault is raised, and not reported as a gap in the review."""

    async def review(self) -> Outcome:
        """Raises if there was something to read and none of it could be read."""
        change, history = self.change, self.history
        planned = await plan.make(
            self.questions.source, change, self.settings, self.skip, history.patches
        )
        self._files = {file.path: file for file in change.files}
        earlier, gone = await asyncio.to_thread(self._follow_open_findings)
        self._briefing = prompts.Briefing(
            change,
            planned.overview,
            planned.guidance,
            self.settings.language,
            self.settings.github_review_style,
            self.instructions,
            bool(history.patches),
            earlier,
            history.dismissed,
        )
        skipped = dict(planned.skipped)
        readings = await self._read_all(planned.batches, skipped)
        fixed = {number for reading in readings for number in reading.fixed}
        carried = [finding for finding in earlier if finding.id not in fixed]
        placed = await asyncio.to_thread(self._place_claims, readings)
        claimed = await asyncio.to_thread(self._new_findings, placed, earlier)
        groups = [claimed[i : i + CLAIMS_AT_ONCE] for i in range(0, len(claimed), CLAIMS_AT_ONCE)]
        standing = [f for group in await asyncio.gather(*map(self._refute, groups)) for f in group]
        summary, kept = await self._consolidate(readings, standing)
        # A finding that the model calls fixed and then makes again is still open.
        called_fixed = [finding for finding in earlier if finding.id in fixed]
        again = [f for f in called_fixed if any(findings.repeats(new, f) for new in placed)]
        without_patch = (f for f in change.files if skipped.get(f.path) == Reason.NO_PATCH)
        return Outcome(
            summary=summary,
            findings=kept,
            carried=carried + again,
            fixed=gone + [finding for finding in called_fixed if finding not in again],
            refuted=len(claimed) - len(standing),
            read=[path for path in self._files if path not in skipped],
            skipped=skipped,
            unlisted=change.unlisted,
            told_unread=sum(history.patches.get(f.path) == f.blob for f in without_patch),
            models=sorted(self.questions.models),
            since=history.since,
        )

    def _follow_open_findings(self) -> tuple[list[Finding], list[Finding]]:
        """Those that still apply, and those in files that the change no longer touches."""
        renamed = {file.previous_path: file for file in self.change.files if file.previous_path}
        files = renamed | self._files
        still, gone = [], []
        for finding in self.history.open:
            if finding.quote and finding.path not in files and not self.change.unlisted:
                gone.append(finding)
            else:
                still.append(findings.follow(finding, files))
        return still, gone

    async def _read_all(self, batches: list[Batch], skipped: dict[str, Reason]) -> list[Reading]:
        results = await asyncio.gather(*map(self._read, batches), return_exceptions=True)
        readings = [result for result in results if isinstance(result, Reading)]
        for batch, result in zip(batches, results, strict=True):
            if isinstance(result, BaseException):
                bearable = (Refusal,) if self.will_retry else (Refusal, ModelError)
                if not readings or not isinstance(result, bearable):
                    raise result
                log.warning("Part of a change could not be reviewed: %s", result)
                reason = Reason.BUDGET if isinstance(result, BudgetSpent) else Reason.MODEL
                skipped |= dict.fromkeys(batch.paths, reason)
        return readings

    async def _read(self, batch: Batch) -> Reading:
        instructions = self._briefing.instructions(prompts.READ)
        prompt = self._briefing.reading(batch)
        return await self.questions.ask(Reading, instructions, prompt, about=batch.text)

    def _place_claims(self, readings: list[Reading]) -> list[Finding]:
        claims = (claim for reading in readings for claim in reading.findings)
        return [findings.place(claim, findings.file_of(claim, self._files)) for claim in claims]

    def _new_findings(self, placed: list[Finding], earlier: list[Finding]) -> list[Finding]:
        allowed = (f for f in placed if f.kind != "style" or self.settings.github_review_style)
        wanted = (f for f in allowed if not findings.was_dismissed(f, self.history.dismissed))
        return findings.distinct(wanted, earlier)

    async def _refute(self, claimed: list[Finding]) -> list[Finding]:
        """Those that stand, and those on which there is no ruling, which stay unverified."""
        instructions = self._briefing.instructions(prompts.REFUTE)
        prompt = await asyncio.to_thread(self._briefing.refuting, claimed)
        try:
            answer = await self.questions.ask(Rulings, instructions, prompt, about=repr(claimed))
        except (Refusal, ModelError) as error:
            log.warning("Findings could not be verified: %s", error)
            return claimed
        stands = {ruling.id: ruling.stands for ruling in answer.rulings}
        return [
            finding.model_copy(update={"verified": number in stands})
            for number, finding in enumerate(claimed, 1)
            if stands.get(number, True)
        ]

    async def _consolidate(
        self, readings: list[Reading], standing: list[Finding]
    ) -> tuple[str, list[Finding]]:
        summaries = list(dict.fromkeys(reading.summary for reading in readings))
        if len(readings) > 1:
            instructions = self._briefing.instructions(prompts.CONSOLIDATE)
            prompt = self._briefing.consolidating(summaries, standing)
            try:
                whole = await self.questions.ask(
                    Consolidation, instructions, prompt, about=prompt, look=False
                )
            except (Refusal, ModelError) as error:
                log.warning("A review's parts could not be consolidated: %s", error)
            else:
                # The first is the gravest, and has no earlier one to repeat.
                repeated = set(whole.duplicates) - {1}
                return whole.summary, [f for n, f in enumerate(standing, 1) if n not in repeated]
        return " ".join(summaries), standing
