"""The variables that an owner gives every set-up, and the secrets among them."""

import re
import shlex
from urllib.parse import unquote

from gugabobo.config import Settings
from gugabobo.config.redaction import NAMED_AS_SECRET
from gugabobo.errors import Refusal

_LOGIN = re.compile(r"://(?:[^:/\s]*:)?([^/\s]+)@")


def variables(settings: Settings) -> dict[str, str]:
    try:
        pairs = shlex.split(settings.runner_setup_env)
    except ValueError as error:
        raise Refusal("sandbox.bad_setup_env") from error
    return dict(pair.partition("=")[::2] for pair in pairs)


def secrets(settings: Settings) -> list[str]:
    """An installer that fails often prints them."""
    logins = _LOGIN.findall(written := settings.runner_setup_env)
    return [*logins, *map(unquote, logins), *NAMED_AS_SECRET.findall(written)]
