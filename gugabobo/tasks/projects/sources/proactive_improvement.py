"""A look for something worth improving, while few enough suggestions are open."""

import random

from sqlalchemy import func, select

from gugabobo.config.policy import DEFAULT, Grant
from gugabobo.config.policy.grants import WRITES_CODE
from gugabobo.config.policy.sources import ProactiveSource
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.sources import Plans, Source, proactive_material
from gugabobo.tasks.tables import Task

TARGETS = {
    "review-app-logs": "Read the logs in the material for errors, oddities and trends, and trace"
    " the most important one to the code.",
    "review-prometheus-metrics": "Read the metrics in the material for a regression or an oddity,"
    " and trace it to the code.",
    "competitor-analysis": "Compare this product's features with the pages in the material, and"
    " name the gap that matters most to its users.",
    "architecture-review": "Find where tight coupling, a missing abstraction or a limit to growth"
    " costs the most.",
    "security-review": "Look for security faults, secrets in the code and vulnerable dependencies."
    " Say where a secret is; never copy it.",
    "test-coverage-review": "Find important behaviour that no test protects.",
    "scan-todos": "Find the TODO, FIXME and HACK comments, and sort out which still matter.",
    "surprise-me": "Choose your own focus.",
}


def _earlier_runs(tx: Tx, project: str, source: str) -> int:
    return tx.scalar(select(func.count(Task.id)).filter_by(project=project, source=source)) or 0


class Proactive(Source[ProactiveSource]):
    async def find(self, search: Search, config: ProactiveSource) -> Plans:
        label = search.policy.rules.labels.suggestion
        suggestions = await search.repo.issues(labels=[label])
        if len(suggestions) >= config.max_open_suggestions:
            search.note(
                "enough_suggestions", count=len(suggestions), most=config.max_open_suggestions
            )
            return
        targets, gathered = await _targets(search, config)
        if not targets:
            return
        choices = search.choices(config)
        grant = (DEFAULT if choices.grant is None else choices.grant) | {Grant.OPEN_ISSUE}
        if config.output == "gh-issue":
            grant -= WRITES_CODE
        if suggestions:
            gathered["Suggestions already open"] = "\n".join(issue.title for issue in suggestions)
        yield await search.plan(
            title=search.services.text("projects.proactive_title", targets=", ".join(targets)),
            subject=f"{search.name}:suggestion",
            choices=choices.model_copy(update={"grant": grant}),
            goal=_goal(targets),
            material=gathered,
            issue_labels=(label,),
            most_issues=config.max_open_suggestions - len(suggestions),
        )


async def _targets(search: Search, config: ProactiveSource) -> tuple[list[str], dict[str, str]]:
    """Those whose material could be had, and the material."""
    order = list(dict.fromkeys(config.targets))
    if only_one := config.strategy == "harness-random":
        # Seeded, so that a dry run shows the target that the next run takes.
        project = search.project.id if search.project else ""
        runs = await search.services.db.read(_earlier_runs, project, search.source)
        random.Random(f"{project}:{runs}").shuffle(order)
    targets: list[str] = []
    gathered: dict[str, str] = {}
    for target in order:
        try:
            gathered |= await proactive_material.gather(search.services, config, target)
        except Refusal as refusal:
            search.refused(refusal)
            continue
        targets.append(target)
        if only_one:
            break
    return targets, gathered


def _goal(targets: list[str]) -> str:
    opening = (
        "Choose the one target that matters most for this repository now, and explain your choice:"
        if targets[1:]
        else "Look for one improvement, with this target:"
    )
    closing = (
        "If you may open a pull request and have a concrete, justified change, make it. Otherwise"
        " propose one issue, with the evidence. Do not repeat an open suggestion. If nothing is"
        " worth a maintainer's time, say so and propose nothing."
    )
    return "\n".join([opening, *(f"- {name}: {TARGETS[name]}" for name in targets), closing])


SOURCE = Proactive()
