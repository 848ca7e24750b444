"""Grafana's alerts, and the logs and metrics of its data sources."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from gugabobo.config.policy.sources import Query
from gugabobo.errors import Refusal
from gugabobo.fetching import Unreachable, fetch
from gugabobo.services import Services

T = TypeVar("T")
MOST_LOG_LINES = 500
POINTS = 48


class Alert(BaseModel):
    """One instance of a rule."""

    labels: dict[str, str]
    annotations: dict[str, str] = {}
    starts_at: datetime = Field(alias="startsAt")
    state: str = Field(validation_alias=AliasPath("status", "state"))

    @property
    def name(self) -> str:
        # A rule whose query failed fires under another `alertname`.
        return self.labels.get("rulename") or self.labels.get("alertname", "")

    @property
    def rule(self) -> str:
        return self.labels.get("__alert_rule_uid__") or self.name


class Series(BaseModel):
    stream: dict[str, str] = {}
    metric: dict[str, str] = {}
    values: list[list[Any]] = []


class _Range(BaseModel):
    series: list[Series] = Field(validation_alias=AliasPath("data", "result"))


async def _get(services: Services, shape: type[T], path: str, query: Mapping[str, str]) -> T:
    settings = services.settings
    if not settings.grafana_url:
        raise Refusal("projects.no_grafana")
    url, token = settings.grafana_url + path, settings.grafana_token.get_secret_value()
    response = await fetch(services, url, query, token=token, follow=True)
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError:
        raise Unreachable(url, services.text("projects.not_grafana")) from None


async def alerts(services: Services) -> list[Alert]:
    """Silenced ones too: they still fire, so they have not cleared."""
    return await _get(services, list[Alert], "/api/alertmanager/grafana/api/v2/alerts", {})


async def _range(services: Services, query: Query, path: str, **more: str) -> list[Series]:
    where = f"/api/datasources/proxy/uid/{query.datasource}{path}"
    return (await _get(services, _Range, where, {"query": query.query, **more})).series


async def logs(services: Services, query: Query, hours: float) -> list[Series]:
    """The newest lines. Each value is a time in nanoseconds and a line."""
    end = time.time_ns()
    span = {"start": str(end - int(hours * 3600e9)), "end": str(end)}
    return await _range(
        services, query, "/loki/api/v1/query_range", **span, limit=str(MOST_LOG_LINES)
    )


async def metrics(services: Services, query: Query, hours: float) -> list[Series]:
    """Each value is a time in seconds and a number."""
    end, seconds = int(time.time()), int(hours * 3600)
    span = {"start": str(end - seconds), "end": str(end), "step": str(seconds // POINTS or 1)}
    return await _range(services, query, "/api/v1/query_range", **span)
