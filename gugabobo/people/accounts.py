"""From a platform account to a person and their role, worked out afresh at each use."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import aliased

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.people.roles import ADMINISTRATOR, OPERATOR, Actor, Role
from gugabobo.people.tables import Account, Person

_given = aliased(Account)
_LINKED = (
    select(Account.person_id, Account.platform, Account.user_id, Account.role)
    .join(_given, _given.person_id == Account.person_id)
    .where(_given.platform == bindparam("platform"), _given.user_id == bindparam("user_id"))
)
_WITHOUT_ACCOUNT = {actor.platform: actor for actor in (OPERATOR, ADMINISTRATOR)}


def actor_for(tx: Tx, settings: Settings, platform: str, user_id: str) -> Actor:
    """The highest role among the person's accounts, unless one of them is blocked."""
    if local := _WITHOUT_ACCOUNT.get(platform):
        return local
    linked = tx.connection().execute(_LINKED, {"platform": platform, "user_id": user_id}).all()
    roles = {Role.USER, *(row.role for row in linked)}
    accounts = {(platform, user_id), *((row.platform, row.user_id) for row in linked)}
    if accounts & settings.owner_accounts:
        roles.add(Role.OWNER)
    role = Role.BLOCKED if Role.BLOCKED in roles else max(roles, key=lambda role: role.rank)
    return Actor(platform, user_id, role, linked[0].person_id if linked else None)


def meet(tx: Tx, settings: Settings, platform: str, user_id: str, name: str) -> Actor:
    """Like `actor_for`, and a newcomer becomes a person."""
    actor = actor_for(tx, settings, platform, user_id)
    if actor.person_id is not None or platform in _WITHOUT_ACCOUNT:
        return actor
    person = tx.insert(Person(display_name=name))
    tx.insert(Account(person_id=person.id, platform=platform, user_id=user_id))
    return Actor(platform, user_id, actor.role, person.id)


def is_owner(tx: Tx, settings: Settings, platform: str, user_id: str) -> bool:
    return actor_for(tx, settings, platform, user_id).role == Role.OWNER


def owner_accounts(tx: Tx, settings: Settings) -> list[tuple[str, str]]:
    """The platform and user id of every account of every owner, linked ones included."""
    appointed = select(Account.platform, Account.user_id).where(Account.role == Role.OWNER)
    accounts = settings.owner_accounts | {(row[0], row[1]) for row in tx.execute(appointed)}
    for platform, user_id in list(accounts):
        linked = tx.execute(_LINKED, {"platform": platform, "user_id": user_id})
        accounts |= {(row.platform, row.user_id) for row in linked}
    return sorted(account for account in accounts if is_owner(tx, settings, *account))
