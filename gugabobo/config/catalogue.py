"""Every setting that this installation has: the core's, and each chat platform's."""

from functools import cache
from inspect import get_annotations

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from gugabobo.config.platforms import platforms
from gugabobo.config.settings import Settings


@cache
def model() -> type[Settings]:
    """One of these is every platform's settings at once."""
    extensions = tuple(platform.settings for platform in platforms().values())
    return type("Settings", extensions or (Settings,), {"__module__": __name__})


def fields() -> dict[str, FieldInfo]:
    return model().model_fields


def areas() -> list[type[BaseModel]]:
    """In the order in which they are shown. An area's docstring is its title."""
    general, *rest = Settings.__bases__
    return [general, *(platform.settings for platform in platforms().values()), *rest]


def fields_of(area: type[BaseModel]) -> list[str]:
    return list(get_annotations(area))
