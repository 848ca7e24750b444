"""The installed chat platforms: what is known of each before it has a credential."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Generic, NamedTuple, TypeVar

from gugabobo.config.settings import Settings

S = TypeVar("S", bound=Settings)
ANY_ID = "[A-Za-z0-9_.-]{1,64}"
_SUBJECT = re.compile("([^:]+):(?:(user|group):)?([^:]+)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Platform(Generic[S]):
    """What an adapter registers, under its name, in the entry-point group `gugabobo.channels`.

    Every command imports it, so it leaves heavy imports to `create`.
    """

    settings: type[S]
    """Its docstring is the platform's title. One field is `owner_<name>_ids`."""
    create: Callable[[S], Any]
    """Gives the `messaging.Channel`, cheaply. Called only when the credential is set."""
    credential: str
    """The setting that turns the platform on, and that `init` asks for."""
    rescue: tuple[str, ...] = ()
    """The other settings to look at when the platform cannot be reached."""
    calls_us: bool = False
    """It may be waiting for a server that has yet to start, so `init` does not insist on it."""
    user_id: str = ANY_ID
    group_id: str = ANY_ID
    """What ids look like, as regular expressions. They hold no colon."""
    recipients: str = "a user id or a group id"
    """Whom a message can be drafted to, as a model is told."""

    @property
    def title(self) -> str:
        return self.settings.__doc__ or ""

    def is_on(self, settings: Settings) -> bool:
        return bool(getattr(settings, self.credential))


@cache
def platforms() -> Mapping[str, Platform[Any]]:
    """By name. Those that `init` can prove come first."""
    found = {entry.name: entry.load() for entry in entry_points(group="gugabobo.channels")}
    for name, platform in found.items():
        if not platform.title or f"owner_{name}_ids" not in platform.settings.model_fields:
            raise TypeError(f"The settings of {name} need a docstring and owner_{name}_ids.")
    return dict(sorted(found.items(), key=lambda item: (item[1].calls_us, item[0])))


class Subject(NamedTuple):
    platform: str
    id: str
    is_group: bool


def subject_named(typed: str, *, or_anonymous: bool = False) -> Subject | None:
    """Reads `qq:123`, `qq:user:123` or `qq:group:123`. Only the id keeps its case.

    An anonymous user has the id of the group or channel in whose name they speak.
    """
    found = _SUBJECT.fullmatch(unicodedata.normalize("NFKC", typed).strip())
    if not found or (platform := platforms().get(found[1].lower())) is None:
        return None
    is_group = (found[2] or "").lower() == "group"
    fits = re.fullmatch(platform.group_id if is_group else platform.user_id, found[3])
    if or_anonymous and found[2]:
        fits = fits or re.fullmatch(platform.group_id, found[3])
    return Subject(found[1].lower(), found[3], is_group) if fits else None
