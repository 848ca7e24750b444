"""Reads the settings from the environment and `.env`, and follows edits to that file."""

import logging
import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, cast, get_origin
from unicodedata import normalize

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gugabobo import envfile
from gugabobo.config import catalogue
from gugabobo.config.settings import Settings
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog, terms
from gugabobo.plumbing import from_home

PREFIX = envfile.PREFIX
log = logging.getLogger(__name__)


def variable(field: str) -> str:
    return PREFIX + field.upper()


def field_of(name: str) -> str:
    """A setting may be named with or without its prefix, in any case."""
    return name.strip().upper().removeprefix(PREFIX).lower()


def suggestion(name: str) -> str | None:
    near = get_close_matches(field_of(name), catalogue.fields(), 1, 0.7)
    return variable(near[0]) if near else None


def _as_meant(field: str, value: str) -> str:
    """Ids mean the same in full-width forms; numbers, switches and choices, in any case too.

    No shell reads the file, so a path's `~` is expanded here.
    """
    if field.endswith("_ids"):
        return normalize("NFKC", value)
    kind = catalogue.fields()[field].annotation
    if kind in (Path, Path | None):
        return from_home(value)
    plain = kind in (int, int | None, float, bool, bool | None) or get_origin(kind) is Literal
    return normalize("NFKC", value).lower() if plain else value


class _Invalid(Refusal):
    def render(self, text: Catalog) -> str:
        lines = [text(self.key)]
        for error in cast(list[ErrorDetails], self.values["errors"]):
            name = f"{variable(str(error['loc'][0]))}: " if error["loc"] else ""
            lines.append(name + terms.fault(text, error))
        return "\n".join(lines)


def parse(variables: Mapping[str, str | None]) -> Settings:
    given = {
        name[len(PREFIX) :].lower(): (value or "").strip()
        for name, value in variables.items()
        if name.upper().startswith(PREFIX)
    }
    # `NAME=` means the default, except for the admin token, where it means "off".
    values = {
        name: _as_meant(name, value)
        for name, value in given.items()
        if name in catalogue.fields() and (value or name == "admin_token")
    }
    try:
        return catalogue.model().model_validate(values)
    except ValidationError as error:
        raise _Invalid("config.invalid", errors=error.errors()) from None


class SettingsSource:
    """The current settings. The process environment outranks the file."""

    def __init__(self, path: Path = Path(".env"), environ: Mapping[str, str] = os.environ) -> None:
        self.path = path.absolute()
        self.environ = environ
        self._version = self._file_version()
        self._settings = self._read()

    def current(self) -> Settings:
        """An edit counts at once, so that an owner who is removed stops being one."""
        if (version := self._file_version()) != self._version:
            self._version = version
            try:
                self._settings = self._read()
            except Refusal as refusal:
                log.error("Keeping the previous settings. %s", refusal)
        return self._settings

    def override(self, **values: str) -> None:
        """For a command's options, which outrank both."""
        self.environ = {**self.environ, **{variable(k): v for k, v in values.items()}}
        self._settings = self._read()

    def saved(self) -> dict[str, str]:
        return envfile.values(envfile.text_of(self.path), self.path)

    def unknown_names(self) -> dict[str, str | None]:
        """Names that look like ours and are not, each with the one that may have been meant."""
        return {
            name: suggestion(name.partition("_")[2])
            for name in map(str.upper, (*self.saved(), *self.environ))
            if get_close_matches(name.partition("_")[0] + "_", [PREFIX], 1, 0.8)
            and name not in map(variable, catalogue.fields())
        }

    def _file_version(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _read(self) -> Settings:
        return parse({**self.saved(), **self.environ})
