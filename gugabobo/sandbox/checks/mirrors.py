"""The variables that an owner gives every set-up, and the secrets among them."""

import shlex
from urllib.parse import unquote

from gugabobo.config import Settings
from gugabobo.config.redaction import LOGIN, NAMED_AS_SECRET
from gugabobo.errors import Refusal


def variables(settings: Settings) -> dict[str, str]:
    try:
        pairs = shlex.split(settings.runner_setup_env)
    except ValueError as error:
        raise Refusal("sandbox.bad_setup_env") from error
    return dict(pair.partition("=")[::2] for pair in pairs)


def secrets(settings: Settings) -> list[str]:
    """An installer that fails often prints them."""
    found = passwords(written := settings.runner_setup_env)
    return [*found, *map(unquote, found), *NAMED_AS_SECRET.findall(written)]


def passwords(urls: str) -> list[str]:
    """A login with no password is a token, but for that of `ssh://git@`."""
    logins = (login.partition(":") for login in LOGIN.findall(urls) if login != "git")
    return [password or name for name, _, password in logins]
