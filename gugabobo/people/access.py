"""Giving people roles, and blocking groups."""

import unicodedata
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from gugabobo.config import Settings
from gugabobo.config.environment import variable
from gugabobo.config.platforms import subject_named
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people.accounts import account_of, accounts_of, joint_role, meet
from gugabobo.people.audit import audit
from gugabobo.people.roles import Actor, Role
from gugabobo.people.tables import Account, BlockedGroup

_groups = BlockedGroup.__table__
_BLOCKED = select(_groups.c.chat_id).where(
    _groups.c.platform == bindparam("platform"), _groups.c.chat_id == bindparam("chat_id")
)


@dataclass(frozen=True)
class Rule:
    subject: str
    role: Role
    name: str = ""
    person_id: int | None = None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def set_role(tx: Tx, settings: Settings, actor: Actor, subject: str, role: str) -> Rule:
    """`subject` is like `qq:<id>`, `qq:user:<id>` or `qq:group:<id>`."""
    actor.require(Role.OWNER)
    gains_nothing = _plain(role) in (Role.BLOCKED, Role.USER)
    if not (named := subject_named(subject, or_anonymous=gains_nothing)):
        raise Refusal("people.bad_subject", subject=subject[:80])
    if _plain(role) not in list(Role):
        raise Refusal("people.bad_role", role=role[:80], known=", ".join(Role))
    if named.is_group:
        rule = _set_for_group(tx, named.platform, named.id, Role(_plain(role)))
    else:
        rule = _set_for_person(tx, settings, actor, named.platform, named.id, Role(_plain(role)))
    audit(tx, actor, "access.set", rule.subject, role=rule.role)
    return rule


def _set_for_person(
    tx: Tx, settings: Settings, actor: Actor, platform: str, user_id: str, role: Role
) -> Rule:
    meet(tx, settings, platform, user_id, "")
    account = account_of(tx, platform, user_id)
    if account.person_id == actor.person_id:
        raise Refusal("people.not_yourself")
    accounts = accounts_of(tx, account.person_id)
    named = [each for each in accounts if (each.platform, each.user_id) in settings.owner_accounts]
    if named and role in (Role.USER, Role.TRUSTED):
        setting = variable(f"owner_{named[0].platform}_ids")
        raise Refusal("people.named_owner", account=named[0].label, setting=setting)
    for each in accounts:
        each.role = Role.USER
    # Stored as an owner, a named owner would stay one after leaving the settings.
    if not (named and role == Role.OWNER):
        account.role = role
    return Rule(f"{platform}:user:{user_id}", role, account.name, account.person_id)


def _set_for_group(tx: Tx, platform: str, chat_id: str, role: Role) -> Rule:
    if role not in (Role.BLOCKED, Role.USER):
        raise Refusal("people.group_role")
    if role == Role.BLOCKED:
        tx.merge(BlockedGroup(platform=platform, chat_id=chat_id))
    elif blocked := tx.get(BlockedGroup, (platform, chat_id)):
        tx.delete(blocked)
    tx.flush()
    return Rule(f"{platform}:group:{chat_id}", role)


def rules(tx: Tx, settings: Settings, *, everyone: bool = False) -> list[Rule]:
    """Accounts whose role is not `user`, or all of them, and then the blocked groups."""
    people: dict[int, list[Account]] = {}
    for account in tx.scalars(select(Account).order_by(Account.id)):
        people.setdefault(account.person_id, []).append(account)
    met = {(each.platform, each.user_id) for accounts in people.values() for each in accounts}
    found = [Rule(f"{p}:user:{u}", Role.OWNER) for p, u in sorted(settings.owner_accounts - met)]
    for person_id, accounts in people.items():
        role = joint_role(settings, accounts)
        if everyone or role != Role.USER:
            found += [
                Rule(f"{each.platform}:user:{each.user_id}", role, each.name, person_id)
                for each in accounts
            ]
    groups = tx.scalars(select(BlockedGroup))
    return found + [Rule(f"{g.platform}:group:{g.chat_id}", Role.BLOCKED) for g in groups]


def group_is_blocked(tx: Tx, platform: str, chat_id: str) -> bool:
    return bool(tx.connection().scalar(_BLOCKED, {"platform": platform, "chat_id": chat_id}))


def move_group(tx: Tx, platform: str, old_chat_id: str, new_chat_id: str) -> None:
    if group_is_blocked(tx, platform, old_chat_id):
        _set_for_group(tx, platform, old_chat_id, Role.USER)
        _set_for_group(tx, platform, new_chat_id, Role.BLOCKED)
