"""Showing the settings with their secrets hidden, and changing them in `.env`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import SecretStr

from gugabobo import envfile
from gugabobo.config import catalogue, zones
from gugabobo.config.environment import SettingsSource, field_of, parse, suggestion, variable
from gugabobo.config.redaction import LOGIN, MASK, NAMED_AS_SECRET
from gugabobo.config.settings import Settings
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.llm.endpoints import CHAT_PROVIDERS
from gugabobo.people import Actor, Role, audit
from gugabobo.services import Services

LONGEST_VALUE = 4000
# Whoever sets where a key is sent, how containers run or what is deployed
# could take the keys or the host.
_HOST_FACTS = re.compile(
    r".*_(base|api)_url|(grafana|public)_url|api_.*|runner_(container|setup)_.*"
    r"|claude_bin|policy|deploy_branch|github_(owner|repo)"
)
_READ_AT_START = re.compile(
    r"(api|runner|git_author|execution|github_app)_.*"
    r"|github_(auth|token|api_url|concurrency|write_.*)|(data|sandbox)_dir|database_url"
    r"|log_level|language|public_url|claude_(bin|timeout_seconds)|code_deepseek_(runner_)?model"
)
_ALSO_CALLED = {
    "language": {"中文": "zh", "简体中文": "zh", "chinese": "zh", "英文": "en", "english": "en"},
    "llm_provider": {"kimi": "moonshot"},
}


@dataclass(frozen=True)
class Entry:
    name: str
    area: str
    value: str
    """For a secret, a mask if it is set and nothing if it is not."""
    source: Literal["environment", "file", "default"]
    secret: bool
    editable: bool
    needs_restart: bool


def _is_a(field: str, kind: type) -> bool:
    annotation = catalogue.fields()[field].annotation
    return kind in (annotation, *get_args(annotation))


def _is_for_the_host(field: str) -> bool:
    return _is_a(field, SecretStr) or _is_a(field, Path) or bool(_HOST_FACTS.fullmatch(field))


def needs_restart(field: str) -> bool:
    is_a_channels = field not in Settings.model_fields and not field.startswith("owner_")
    return is_a_channels or bool(_READ_AT_START.fullmatch(field))


def written(value: object) -> str:
    """As it would stand in `.env`, but for a secret, which is masked."""
    if isinstance(value, SecretStr):
        return MASK if value else ""
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, ZoneInfo):
        return zones.label(value)
    return "" if value is None else str(value)


def _hidden(services: Services, value: object) -> str:
    text = LOGIN.sub(MASK, written(value))
    text = NAMED_AS_SECRET.sub(lambda pair: pair[0].removesuffix(pair[1]) + MASK, text)
    return services.redact(text)


def shown(services: Services) -> list[Entry]:
    settings, saved = services.settings, services.source.saved()
    outranking = set(map(str.upper, services.source.environ))
    return [
        Entry(
            name := variable(field),
            area.__doc__ or "",
            _hidden(services, getattr(settings, field)),
            "environment" if name in outranking else "file" if name in saved else "default",
            secret=_is_a(field, SecretStr),
            editable=not _is_for_the_host(field) and name not in outranking,
            needs_restart=needs_restart(field),
        )
        for area in catalogue.areas()
        for field in catalogue.fields_of(area)
    ]


def is_provider(name: str) -> bool:
    """One of those with settings of their own, or the shape of a LiteLLM id."""
    provider, _, model = name.strip().partition("/")
    return bool(provider and model) or name.strip().lower() in CHAT_PROVIDERS


def named(changes: Mapping[str, object]) -> dict[str, str]:
    """Full names and written values. Refuses what is no setting, or not one line of text."""
    for name, value in changes.items():
        if field_of(name) not in catalogue.fields():
            near = suggestion(name[:100])
            raise Refusal(
                "config.misspelt" if near else "config.unknown", name=name[:99], near=near
            )
        if (
            len(text := written(value)) > LONGEST_VALUE
            or not "".join(text.split(" ")).isprintable()
        ):
            raise Refusal("config.not_one_line", name=name, most=LONGEST_VALUE)
    texts = {field_of(name): written(value).strip() for name, value in changes.items()}
    texts = {f: _ALSO_CALLED.get(f, {}).get(text.lower(), text) for f, text in texts.items()}
    if (provider := texts.get("llm_provider")) and not is_provider(provider):
        raise Refusal("llm.unknown_provider", provider=provider)
    return {variable(field): text for field, text in texts.items()}


def draft(source: SettingsSource, changes: Mapping[str, str]) -> str:
    """The file with these changes, once it is known to be valid."""
    text = envfile.edited(envfile.text_of(source.path), changes)
    parse({**envfile.values(text, source.path), **source.environ})
    return text


def change(tx: Tx, services: Services, actor: Actor, changes: Mapping[str, object]) -> list[Entry]:
    """All or nothing, and gives what changed. None or nothing means the default.

    Writers take turns, so two changes cannot undo each other.
    """
    actor.require(Role.OWNER)
    before = {entry.name: entry for entry in shown(services)}
    wanted = {name: value for name, value in named(changes).items() if value != before[name].value}
    for name, value in wanted.items():
        if _is_for_the_host(field_of(name)):
            raise Refusal("config.host_only", name=name)
        if before[name].source == "environment":
            raise Refusal("config.outranked", name=name)
        if _hidden(services, value) != value or MASK in value:
            raise Refusal("config.looks_secret", name=name)
    if not wanted:
        return []
    text = draft(services.source, wanted)
    for name, value in wanted.items():
        audit(tx, actor, "settings.changed", name, before=before[name].value, after=value)
    tx.flush()
    envfile.write(services.source.path, text)
    return [entry for entry in shown(services) if entry.name in wanted]
