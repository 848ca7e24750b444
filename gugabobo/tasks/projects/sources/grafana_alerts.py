"""Firing Grafana alerts. An open issue with the rule's label is what "already tracked" means."""

from collections.abc import Sequence
from contextlib import suppress

from gugabobo.config.policy.sources import AlertSource
from gugabobo.fetching import Unreachable
from gugabobo.github.models import Issue
from gugabobo.github.text import defuse, fenced, fit, marker, read_marker
from gugabobo.plumbing import clip, short_hash
from gugabobo.tasks.projects.picking.search import Search
from gugabobo.tasks.projects.plan import Plan
from gugabobo.tasks.projects.scope import Scope
from gugabobo.tasks.projects.sources import Plans, Source, grafana_api
from gugabobo.tasks.projects.sources.grafana_api import Alert

LONGEST_LABEL = 50
MOST_INSTANCES = 20
RECENT_COMMITS = 20
GOAL = (
    "A production alert is firing, and the issue tracks it. Look in the code and the recent commits"
    " for the likely cause, and report your findings with the evidence. Change code only if you may"
    " publish it and the fix is clear."
)


def label_of(search: Search, rule: str) -> str:
    """GitHub takes 50 characters, and a comma would split the label in a query."""
    label = search.policy.rules.labels.alert + rule
    if len(label) <= LONGEST_LABEL and "," not in label:
        return label
    return f"{label.replace(',', ' ')[: LONGEST_LABEL - 9]}-{short_hash(rule)[:8]}"


def _rank(config: AlertSource, alert: Alert) -> int:
    order = [severity.casefold() for severity in config.severities]
    severity = alert.labels.get(config.severity_label, "").casefold()
    return order.index(severity) if severity in order else len(order)


def _describe(instances: Sequence[Alert]) -> str:
    lines = []
    for alert in instances[:MOST_INSTANCES]:
        lines.append(f"{alert.name}, since {alert.starts_at.isoformat()}")
        facts = sorted((alert.labels | alert.annotations).items())
        lines += [f"  {key}: {value}" for key, value in facts if not key.startswith("__")]
    if len(instances) > MOST_INSTANCES:
        lines.append(f"[{len(instances) - MOST_INSTANCES} more instances]")
    return clip("\n".join(lines), 20_000)


class Alerts(Source[AlertSource]):
    async def find(self, search: Search, config: AlertSource) -> Plans:
        firing = [
            alert
            for alert in await grafana_api.alerts(search.services)
            if alert.state == "active" and config.match.items() <= alert.labels.items()
        ]
        rules: dict[str, list[Alert]] = {}
        for alert in sorted(firing, key=lambda a: (_rank(config, a), a.starts_at, a.rule)):
            rules.setdefault(alert.rule, []).append(alert)
        for rule, instances in rules.items():
            label, subject = label_of(search, rule), f"{search.name}:alert:{short_hash(rule)}"
            if tracking := await search.repo.issues(labels=[label]):
                search.note("already_tracking", number=tracking[0].number)
            elif not await search.under_way(subject):
                yield await _plan(search, config, instances, label, subject)

    async def prepare(self, scope: Scope, plan: Plan, token: str) -> Plan | None:
        """The issue comes first, so that an agent which keeps failing is not run on every tick."""
        label = plan.detail["label"]
        tracking = await scope.repo.issues(labels=[label])
        if not tracking:
            await scope.repo.ensure_label(label, "d93f0b")
            facts = fenced(plan.material["The alert"])
            body = f"{scope.services.text('projects.alert_body')}\n\n{facts}"
            made = await scope.repo.create_issue(
                defuse(plan.title, markdown=False), fit(body, marker("alert", token)), [label]
            )
            tracking = [*await scope.repo.issues(labels=[label]), made]
        first = min(tracking, key=lambda issue: issue.number)
        ours = {issue.number for issue in tracking if read_marker(issue.body, "alert") == token}
        for number in ours - {first.number}:
            await scope.repo.update_issue(number, state="closed", reason="not_planned")
        if first.number not in ours:
            return None
        return plan.model_copy(update={"number": first.number, "url": first.html_url})

    async def tend(self, search: Search, config: AlertSource) -> None:
        me, prefix = await search.services.github.identity(), search.policy.rules.labels.alert
        opened = await search.repo.issues(creator=me.login)
        tracking = [issue for issue in opened if read_marker(issue.body, "alert")]
        if not tracking:
            return
        # With no answer from Grafana, nothing is known to have cleared.
        with suppress(Unreachable):
            live = {
                label_of(search, a.rule).casefold()
                for a in await grafana_api.alerts(search.services)
            }
            for issue in tracking:
                labels = {label.casefold() for label in issue.labels}
                if any(name.startswith(prefix.casefold()) for name in labels) and not labels & live:
                    await _say_cleared(search, issue)


async def _plan(
    search: Search, config: AlertSource, instances: list[Alert], label: str, subject: str
) -> Plan:
    choices, services = search.choices(config), search.services
    commits = await search.repo.history(limit=RECENT_COMMITS)
    history = (f"{c.sha[:10]} {c.date} {c.message.partition(chr(10))[0]}" for c in commits)
    return await search.plan(
        title=services.redact(services.text("projects.alert_title", name=instances[0].name[:200])),
        subject=subject,
        choices=choices,
        goal=GOAL,
        material={
            "The alert": services.redact(_describe(instances)),
            "Recent commits": "\n".join(history),
        },
        detail={"label": label},
    )


async def _say_cleared(search: Search, issue: Issue) -> None:
    mark = ("alert-cleared", str(issue.number))
    if await search.posted(issue.number, *mark):
        return
    words = search.services.text("projects.alert_cleared")
    await search.repo.comment(issue.number, fit(words, marker(*mark)))
    search.note("cleared", number=issue.number)


SOURCE = Alerts()
