"""Precision and recall of reviews on the corpus, with the code chain of your own settings.

    python -m benchmarks.review.quality

It makes real model calls, which count against the daily budget like any others.
"""

import asyncio
import tempfile
from pathlib import Path
from typing import Any

import typer

from benchmarks.review import cases, checkouts
from gugabobo import llm
from gugabobo.cli.support import command
from gugabobo.cli.terminal import say
from gugabobo.errors import Refusal
from gugabobo.services import Services
from gugabobo.spend import Charge, Spending
from gugabobo.tasks.review.local import LocalSource
from gugabobo.tasks.review.questions import Questions
from gugabobo.tasks.review.reviewer import Reviewer

SIDE_BY_SIDE = 4


@command
async def main(services: Services) -> None:
    settings = services.settings
    chain = llm.code_chain(settings)
    meter = Spending(services.db, settings, Charge("review"))
    room = asyncio.Semaphore(SIDE_BY_SIDE)
    failed = []

    async def review(case: cases.Case, folder: Path) -> tuple[cases.Case, list[dict[str, Any]]]:
        async with room:
            source = LocalSource(
                checkouts.make(folder, case.before, case.after, case.title), "main"
            )
            questions = Questions(chain, meter, source, services.redact)
            try:
                outcome = await Reviewer(settings, questions, await source.change()).review()
            except (Refusal, llm.ModelError) as error:
                failed.append(f"{case.title}: {services.redact(str(error))}")
                return case, []
        findings = [finding.model_dump() for finding in outcome.findings]
        found = sum(any(map(bug.is_at, findings)) for bug in case.bugs)
        say(f"{found}/{len(case.bugs)} bugs, {len(findings)} findings: {case.title}")
        return case, findings

    with tempfile.TemporaryDirectory() as scratch:
        results = await asyncio.gather(
            *(review(case, Path(scratch, str(n))) for n, case in enumerate(cases.load()))
        )
    if failed:
        say("\n".join(["No score, as some reviews failed:", *failed]))
        raise typer.Exit(1)
    for name, value in cases.score(results).items():
        say(f"{name}: {value}")
    models = ", ".join(sorted({call.model for call in meter.calls}))
    say(f"models: {models}\ncost: ${meter.cost_usd:.2f}")


if __name__ == "__main__":
    typer.run(main)
