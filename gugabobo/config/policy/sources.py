"""The keys of each kind of source. `tasks/projects/sources` holds what they do."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from gugabobo.config.policy.base import Label, Mistake, Part, Text
from gugabobo.config.policy.choices import Choices


class SourceConfig(Choices):
    """A subclass in this file is a kind of source, which its `type` names."""

    opens_issues: ClassVar[bool] = False
    """Its agent and repository must then allow `open-issue`."""
    waits_for_schedule: ClassVar[bool] = False
    """It is left out of a tick that a webhook has brought forward."""

    type: str
    take: Literal["first", "all"] = "first"
    """Whether a tick takes the best match, or queues every match."""


def kinds() -> dict[str, type[SourceConfig]]:
    """By `type`."""
    return {
        get_args(kind.model_fields["type"].annotation)[0]: kind
        for kind in SourceConfig.__subclasses__()
    }


class Rule(Choices):
    done_label: Label | None = None
    """Put on the item after a success, in place of the policy's `done` label."""
    failed_label: Label | None = None
    """Put on the item after a failure. The item is skipped until someone removes it."""


class LabelRule(Rule):
    label: Label


class AuthorRule(Rule):
    author: Text
    """A login, like `dependabot[bot]`."""
    items: Literal["pulls", "issues", "all"] = "pulls"


def _short_form(key: str, rule: type[Rule]) -> BeforeValidator:
    def expand(value: Any) -> Any:
        return {key: value} if isinstance(value, str | int) else value

    return BeforeValidator(expand, json_schema_input_type=str | rule)


class LabelSource(SourceConfig, Rule):
    """Open issues and pull requests, by label or by author."""

    type: Literal["gh-label"]
    labels: tuple[Annotated[LabelRule, _short_form("label", LabelRule)], ...] = ()
    authors: tuple[Annotated[AuthorRule, _short_form("author", AuthorRule)], ...] = ()
    order: Literal["label", "age"] = "label"
    """`label`: as listed, then authors, the oldest first within each. `age`: the oldest first."""

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if not self.labels and not self.authors:
            raise Mistake("policy.needs_key", name="labels / authors")
        for rule in self.labels:
            endings = (rule.done_label or self.done_label, rule.failed_label or self.failed_label)
            if rule.label.casefold() in (name.casefold() for name in endings if name):
                raise Mistake("policy.two_meanings", name=rule.label)
        return self


class BoardSource(SourceConfig):
    """The repository's items that have a given status in a GitHub Project."""

    type: Literal["gh-project"]
    owner: Text | None = None
    """Whose Project it is. Unset, the repository's owner."""
    number: PositiveInt
    field: Text = "Status"
    status: Text = "Todo"
    running_status: Text = "In Progress"
    done_status: Text = "Done"
    failed_status: Text | None = None
    """Unset, an item that failed stays in `running_status`."""

    @model_validator(mode="after")
    def _items_leave_the_status(self) -> Self:
        later = (self.running_status, self.done_status, self.failed_status or "")
        if self.status.casefold() in map(str.casefold, later):
            raise Mistake("policy.same_status")
        return self


class AlertSource(SourceConfig):
    """Grafana alerts that are firing."""

    opens_issues = True

    type: Literal["grafana-alerts"]
    match: dict[Text, Text] = Field(default_factory=dict)
    """Only alerts with these labels."""
    severity_label: Text = "severity"
    severities: tuple[Text, ...] = ("critical", "high", "error", "warning", "medium", "low", "info")
    """From highest to lowest. Any other value comes last."""


Target = Literal[
    "review-app-logs",
    "review-prometheus-metrics",
    "competitor-analysis",
    "architecture-review",
    "security-review",
    "test-coverage-review",
    "scan-todos",
    "surprise-me",
]
MATERIAL = {
    "review-app-logs": "logs",
    "review-prometheus-metrics": "metrics",
    "competitor-analysis": "competitors",
}
"""The key that says where a target's material comes from."""


class Query(Part):
    datasource: Annotated[Text, Field(pattern=r"^[\w-]+$")]
    """The uid of a data source in Grafana."""
    query: Text


class ProactiveSource(SourceConfig):
    """A look for something worth improving."""

    opens_issues = True
    waits_for_schedule = True

    type: Literal["proactive-improvement"]
    take: Literal["first"] = "first"
    targets: tuple[Target, ...] = Field(min_length=1)
    strategy: Literal["agent-chooses", "harness-random"] = "agent-chooses"
    max_open_suggestions: PositiveInt = 3
    """With this many suggestion issues open, the source gives no task."""
    output: Literal["gh-issue", "open-pr"] = "gh-issue"
    """`open-pr` needs that grant too, and falls back to an issue."""
    hours: PositiveFloat = Field(24, le=24 * 30)
    """How far back logs and metrics go."""
    logs: tuple[Query, ...] = Field((), max_length=10)
    """LogQL queries for Loki."""
    metrics: tuple[Query, ...] = Field((), max_length=10)
    """PromQL queries for Prometheus."""
    competitors: tuple[Annotated[Text, Field(pattern="^https?://")], ...] = Field((), max_length=10)
    """Addresses of pages."""

    @model_validator(mode="after")
    def _targets_have_material(self) -> Self:
        for target in self.targets:
            if (key := MATERIAL.get(target)) and not getattr(self, key):
                raise Mistake("policy.needs_material", target=target, name=key)
        return self
