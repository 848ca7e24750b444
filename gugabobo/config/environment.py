"""Reads the settings from the environment and `.env`, and follows edits to that file."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from pydantic import ValidationError

from gugabobo.config.settings import Settings
from gugabobo.errors import Refusal

PREFIX = "GUGABOBO_"
log = logging.getLogger(__name__)


def parse(variables: Mapping[str, str | None]) -> Settings:
    given = {
        name[len(PREFIX) :].lower(): (value or "").strip()
        for name, value in variables.items()
        if name.upper().startswith(PREFIX)
    }
    # `NAME=` means the default, except for the admin token, where it means "off".
    values = {name: value for name, value in given.items() if value or name == "admin_token"}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = "\n".join(
            f"{PREFIX}{str(item['loc'][0]).upper()}: {item['msg']}" if item["loc"] else item["msg"]
            for item in error.errors()
        )
        raise Refusal("config.invalid", problems=problems) from None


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
        self.environ = {**self.environ, **{PREFIX + k.upper(): v for k, v in values.items()}}
        self._settings = self._read()

    def _file_version(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size

    def _read(self) -> Settings:
        try:
            saved = dotenv_values(self.path, encoding="utf-8-sig", interpolate=False)
        except UnicodeDecodeError:
            raise Refusal("config.not_utf8", path=self.path) from None
        return parse({**saved, **self.environ})
