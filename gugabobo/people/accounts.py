"""From a platform account to a person and their role, worked out afresh at each use."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, insert, select

from gugabobo.config import Settings
from gugabobo.db import Tx
from gugabobo.people.roles import ADMINISTRATOR, OPERATOR, Actor, Role
from gugabobo.people.tables import Account, Person

_accounts = Account.__table__
_given = _accounts.alias("given")
_LINKED = (
    select(*_accounts.c["person_id", "platform", "user_id", "role", "name"])
    .join(_given, _given.c.person_id == _accounts.c.person_id)
    .where(_given.c.platform == bindparam("platform"), _given.c.user_id == bindparam("user_id"))
)
_NEW_PERSON, _NEW_ACCOUNT = insert(Person).returning(Person.id), insert(Account)
_WITHOUT_ACCOUNT = {actor.platform: actor for actor in (OPERATOR, ADMINISTRATOR)}


def own_role(settings: Settings, account: Account | Row[Any]) -> Role:
    """What the account would have if it were linked to no other."""
    named = (account.platform, account.user_id) in settings.owner_accounts
    return Role.OWNER if named and account.role != Role.BLOCKED else account.role


def joint_role(settings: Settings, accounts: Sequence[Account | Row[Any]]) -> Role:
    """The highest role among a person's accounts, unless one of them is blocked."""
    roles = [own_role(settings, account) for account in accounts]
    return Role.BLOCKED if Role.BLOCKED in roles else max(roles, key=lambda role: role.rank)


def _linked(tx: Tx, platform: str, user_id: str) -> Sequence[Row[Any]]:
    # A statement on the connection does not see what the session has yet to write.
    tx.flush()
    return tx.connection().execute(_LINKED, {"platform": platform, "user_id": user_id}).all()


def actor_for(tx: Tx, settings: Settings, platform: str, user_id: str) -> Actor:
    if local := _WITHOUT_ACCOUNT.get(platform):
        return local
    if linked := _linked(tx, platform, user_id):
        return Actor(platform, user_id, joint_role(settings, linked), linked[0].person_id)
    named = (platform, user_id) in settings.owner_accounts
    return Actor(platform, user_id, Role.OWNER if named else Role.USER)


def meet(tx: Tx, settings: Settings, platform: str, user_id: str, name: str) -> Actor:
    """Like `actor_for`, and a newcomer becomes a person. The first name that is given stays."""
    if local := _WITHOUT_ACCOUNT.get(platform):
        return local
    if not (linked := _linked(tx, platform, user_id)):
        person_id = tx.connection().scalar(_NEW_PERSON, {"display_name": name})
        account = {"person_id": person_id, "platform": platform, "user_id": user_id, "name": name}
        tx.connection().execute(_NEW_ACCOUNT, account)
        return actor_for(tx, settings, platform, user_id)
    if name and (platform, user_id, "") in {(r.platform, r.user_id, r.name) for r in linked}:
        account_of(tx, platform, user_id).name = name
        person = tx.require(Person, linked[0].person_id)
        person.display_name = person.display_name or name
    return Actor(platform, user_id, joint_role(settings, linked), linked[0].person_id)


def account_of(tx: Tx, platform: str, user_id: str) -> Account:
    """For an account that has been met."""
    return tx.scalars(select(Account).filter_by(platform=platform, user_id=user_id)).one()


def accounts_of(tx: Tx, person_id: int) -> Sequence[Account]:
    return tx.scalars(select(Account).filter_by(person_id=person_id).order_by(Account.id)).all()


def is_owner(tx: Tx, settings: Settings, platform: str, user_id: str) -> bool:
    return actor_for(tx, settings, platform, user_id).role == Role.OWNER


def owner_accounts(tx: Tx, settings: Settings) -> list[tuple[str, str]]:
    """The platform and user id of every account of every owner, linked ones included."""
    appointed = select(Account.platform, Account.user_id).where(Account.role == Role.OWNER)
    accounts = settings.owner_accounts | {(row[0], row[1]) for row in tx.execute(appointed)}
    for account in list(accounts):
        accounts |= {(row.platform, row.user_id) for row in _linked(tx, *account)}
    return sorted(account for account in accounts if is_owner(tx, settings, *account))
