"""Decides what the model will read of a change, and accounts for the rest."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from gugabobo.config import Settings
from gugabobo.tasks.review import batches, prompts
from gugabobo.tasks.review.diff import ChangedFile, Hunk
from gugabobo.tasks.review.increments import fresh_hunks
from gugabobo.tasks.review.skips import Reason, SkipRules, attribute_files
from gugabobo.tasks.review.source import Change, Source


@dataclass(frozen=True)
class Plan:
    batches: list[batches.Batch]
    skipped: dict[str, Reason]
    guidance: dict[str, str]
    overview: str


async def _from_base(source: Source, wanted: Iterable[str]) -> dict[str, str]:
    present = await source.base_paths()
    paths = [path for path in wanted if path in present]
    return dict(zip(paths, await asyncio.gather(*map(source.read_base, paths)), strict=True))


def _select(
    change: Change, rules: SkipRules, reviewed: Mapping[str, str], most: int
) -> tuple[list[tuple[ChangedFile, list[Hunk]]], dict[str, Reason]]:
    chosen: list[tuple[ChangedFile, list[Hunk]]] = []
    skipped = {}
    for file in change.files:
        if reason := rules.reason(file):
            skipped[file.path] = reason
        elif not (hunks := fresh_hunks(file, reviewed.get(file.path))):
            skipped[file.path] = Reason.UNCHANGED
        elif len(chosen) == most:
            skipped[file.path] = Reason.FILE_LIMIT
        else:
            chosen.append((file, hunks))
    # The rest of the change may depend on a file that was put back as it was.
    present = {path for file in change.files for path in (file.path, file.previous_path)}
    for path in () if change.unlisted else sorted(reviewed.keys() - present):
        dropped = ChangedFile(path, batches.DROPPED, reviewed[path])
        chosen.append((dropped, dropped.hunks))
    return chosen, skipped


async def make(
    source: Source,
    change: Change,
    settings: Settings,
    globs: Sequence[str],
    reviewed: Mapping[str, str],
) -> Plan:
    """`reviewed` has each file's patch as it was last read."""
    places = await asyncio.to_thread(attribute_files, [file.path for file in change.files])
    rules = await asyncio.to_thread(SkipRules, await _from_base(source, places), globs)
    chosen, skipped = await asyncio.to_thread(
        _select, change, rules, reviewed, settings.github_review_max_files
    )
    if not chosen:
        return Plan([], skipped, {}, "")
    guidance, contents = await asyncio.gather(
        _from_base(source, prompts.GUIDANCE_FILES),
        source.read([file.path for file, hunks in chosen if batches.wants_context(file, hunks)]),
    )
    bodies = ((file, batches.rows(hunks, contents.get(file.path))) for file, hunks in chosen)
    packed = await asyncio.to_thread(batches.pack, bodies, settings.github_review_max_patch_chars)
    return Plan(packed, skipped, guidance, prompts.overview(change, skipped))
