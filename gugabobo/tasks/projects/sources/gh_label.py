"""Open issues and pull requests with a listed label, or by a listed author."""

from typing import Any

from gugabobo.config.policy.sources import AuthorRule, LabelRule, LabelSource
from gugabobo.github.models import Issue
from gugabobo.tasks.projects.picking import items
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.sources import Plans, Source

Rule = LabelRule | AuthorRule


class Labels(Source[LabelSource]):
    async def find(self, search: Search, config: LabelSource) -> Plans:
        matches: dict[int, tuple[Issue, Rule]] = {}
        rules: tuple[Rule, ...] = (*config.labels, *config.authors)
        for rule in rules:
            for issue in await _matching(search, rule):
                matches.setdefault(issue.number, (issue, rule))
        ranked = list(matches.values())
        if config.order == "age":
            ranked.sort(key=lambda match: (match[0].created_at, match[0].number))
        for issue, rule in ranked:
            if plan := await _plan(search, config, issue, rule):
                yield plan


async def _matching(search: Search, rule: Rule) -> list[Issue]:
    if isinstance(rule, LabelRule):
        return await search.repo.issues(labels=[rule.label], with_pulls=True)
    written = await search.repo.issues(creator=rule.author, with_pulls=True)
    return [
        issue
        for issue in written
        if issue.author.casefold() == rule.author.casefold()
        and rule.items in ("all", "pulls" if issue.is_pull else "issues")
    ]


async def _plan(search: Search, config: LabelSource, issue: Issue, rule: Rule) -> Plan | None:
    labels = search.policy.rules.labels
    done = rule.done_label or config.done_label or labels.done
    failed = rule.failed_label or config.failed_label or labels.failed
    fields: dict[str, Any] = {
        "choices": search.choices(config, rule),
        "done_label": done,
        "failed_label": failed,
    }
    if isinstance(rule, LabelRule):
        if not await items.is_free(search, issue, [failed]):
            return None
        return await items.labelled(search, issue, rule.label, [failed], **fields)
    # An author cannot be taken off an item, so the labels of its ending keep it from a second run.
    blockers = [failed, done, labels.done, labels.cancel]
    if not await items.is_free(search, issue, blockers):
        return None
    cleared = items.last(await search.repo.events(issue.number), "unlabeled", *blockers)
    if not (key := await items.fresh_key(search, issue, cleared)):
        return None
    return await items.plan(search, issue, key=key, user=issue.author, listed=rule.author, **fields)


SOURCE = Labels()
