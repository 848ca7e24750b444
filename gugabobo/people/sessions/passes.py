"""Sessions and sign-in links. Only a digest is stored, and its key is the admin token, so that
changing the token signs everyone out."""

import hmac
import secrets
from datetime import timedelta

from sqlalchemy import delete, select

from gugabobo.config import Settings
from gugabobo.config.admin_token import admin_token
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people.accounts import actor_for
from gugabobo.people.audit import audit
from gugabobo.people.roles import Actor, Role
from gugabobo.people.sessions.tables import Pass

LINK_LASTS = timedelta(minutes=10)
SESSION_LASTS = timedelta(days=7)


class AdministrationOff(Refusal):
    def __init__(self) -> None:
        super().__init__("web.admin_off")


def require_token(settings: Settings) -> str:
    if (token := admin_token(settings)) is None:
        raise AdministrationOff
    return token


def _digest(settings: Settings, secret: str) -> str:
    return hmac.digest(require_token(settings).encode(), secret.encode(), "sha256").hex()


def _find(tx: Tx, settings: Settings, secret: str, *, is_link: bool) -> Pass | None:
    match = select(Pass).filter_by(digest=_digest(settings, secret), is_link=is_link)
    return tx.scalar(match.where(Pass.expires_at > tx.now))


def _owner(tx: Tx, settings: Settings, found: Pass | None) -> Actor | None:
    actor = found and actor_for(tx, settings, found.platform, found.user_id)
    return actor if actor and actor.may(Role.OWNER) else None


def _issue(tx: Tx, settings: Settings, actor: Actor, *, is_link: bool) -> str:
    actor.require(Role.OWNER)
    tx.execute(delete(Pass).where(Pass.expires_at < tx.now))
    # The redactor knows the prefix, so a link that is quoted back is neither stored nor replayed.
    secret = f"gbp_{secrets.token_hex(24)}"
    holder = {"platform": actor.platform, "user_id": actor.user_id, "is_link": is_link}
    if is_link:
        tx.execute(delete(Pass).filter_by(**holder))
    expires_at = tx.now + (LINK_LASTS if is_link else SESSION_LASTS)
    tx.add(Pass(digest=_digest(settings, secret), expires_at=expires_at, **holder))
    audit(tx, actor, "dashboard.link" if is_link else "dashboard.sign_in", actor.label)
    return secret


def make_link(tx: Tx, settings: Settings, platform: str, user_id: str) -> str:
    """It replaces the account's earlier link."""
    return _issue(tx, settings, actor_for(tx, settings, platform, user_id), is_link=True)


def open_session(tx: Tx, settings: Settings, actor: Actor) -> str:
    return _issue(tx, settings, actor, is_link=False)


def redeem_link(tx: Tx, settings: Settings, secret: str) -> str | None:
    """Gives the session."""
    if not (link := _find(tx, settings, secret, is_link=True)):
        return None
    tx.delete(link)
    actor = _owner(tx, settings, link)
    return open_session(tx, settings, actor) if actor else None


def holder(tx: Tx, settings: Settings, secret: str) -> Actor | None:
    """The role is looked up each time, so a demoted owner's session stops working at once."""
    return _owner(tx, settings, _find(tx, settings, secret, is_link=False))


def close_session(tx: Tx, settings: Settings, secret: str) -> None:
    tx.execute(delete(Pass).filter_by(digest=_digest(settings, secret), is_link=False))
