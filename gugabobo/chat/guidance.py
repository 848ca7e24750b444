"""The persona and the rules, read afresh for every turn."""

from pathlib import Path
from typing import Literal, get_args

from gugabobo.config import Settings
from gugabobo.config.bundled import bundled
from gugabobo.config.redaction import Redactor
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.people import Actor, Role, audit
from gugabobo.plumbing import replace_file

Name = Literal["soul.md", "rules.md"]
FILES: tuple[Name, ...] = get_args(Name)


def _path(settings: Settings, name: str) -> Path:
    if name not in FILES:
        raise Refusal("tools.guidance_name", names=", ".join(FILES))
    return settings.prompt_guidance_dir / name


def whole(settings: Settings, name: str) -> str:
    path = _path(settings, name)
    try:
        return (path if path.exists() else bundled(name)).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("config.not_utf8", path=name) from None
    except OSError as error:
        raise Refusal("tools.guidance_unreadable", name=name, cause=error.strerror) from None


def read(settings: Settings, name: str) -> str:
    """As much of it as a model is shown."""
    return whole(settings, name)[: settings.prompt_guidance_max_chars]


def instructions(settings: Settings) -> str:
    """The chat model's system prompt."""
    written = (read(settings, name) for name in FILES)
    return "\n\n".join([Catalog(settings.language)("prompt.frame"), *written])


def checked(settings: Settings, name: str, text: str) -> str:
    """The text as it would be stored."""
    _path(settings, name)
    text = Redactor(settings)(text).removeprefix("\ufeff").replace("\r\n", "\n").strip() + "\n"
    if not 1 < len(text) <= settings.prompt_guidance_max_chars:
        raise Refusal("tools.guidance_size", name=name, most=settings.prompt_guidance_max_chars)
    return text


def replace(tx: Tx, settings: Settings, actor: Actor, name: str, text: str) -> None:
    """Swap a whole file in one step. The audit entry keeps the text that it held before."""
    actor.require(Role.OWNER)
    text = checked(settings, name, text)
    before = Redactor(settings)(whole(settings, name))
    audit(tx, actor, "guidance.replaced", name, before=before, chars=len(text))
    tx.flush()
    path = _path(settings, name).resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text)
    except OSError as error:
        raise Refusal("tools.guidance_unwritable", path=path, cause=error.strerror) from None
