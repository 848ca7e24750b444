"""The administrator's credential: the configured one, or one generated into the data folder."""

import secrets

from filelock import FileLock

from gugabobo.config.settings import Settings
from gugabobo.errors import Refusal

FILE = "admin-token"


def admin_token(settings: Settings) -> str | None:
    """None means that administration is turned off."""
    if settings.admin_token is not None:
        token = settings.admin_token.get_secret_value()
        return None if token in ("", "change-me") else token
    path = settings.data_dir / FILE
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not (token := stored(settings)):
            # In a shape that is masked even by a process that started before it was made.
            path.write_text(token := f"gba_{secrets.token_hex(24)}", "utf-8")
    return token


def stored(settings: Settings) -> str:
    """Empty if none has been generated."""
    path = settings.data_dir / FILE
    try:
        return path.read_text("utf-8-sig").strip() if path.is_file() else ""
    except UnicodeDecodeError:
        raise Refusal("config.not_utf8", path=path) from None
