"""Each person's time zone."""

from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, delete, select

from gugabobo.chat.reminders.tables import AccountZone
from gugabobo.config import Settings
from gugabobo.config.zones import find
from gugabobo.db import Tx
from gugabobo.errors import Refusal
from gugabobo.people.tables import Account

_LATEST = (
    select(AccountZone.name)
    .join(Account, Account.id == AccountZone.account_id)
    .where(Account.person_id == bindparam("person_id"))
    .order_by(AccountZone.id.desc())
    .limit(1)
)


def named(name: str) -> ZoneInfo:
    if not (found := find(name)):
        raise Refusal("reminders.unknown_zone", name=name[:60])
    return found


def zone_of(tx: Tx, settings: Settings, person_id: int | None) -> ZoneInfo:
    name = tx.connection().scalar(_LATEST, {"person_id": person_id})
    return ZoneInfo(name) if name else settings.timezone


def choose(tx: Tx, person_id: int, zone: ZoneInfo) -> None:
    accounts = tx.scalars(select(Account.id).where(Account.person_id == person_id)).all()
    tx.execute(delete(AccountZone).where(AccountZone.account_id.in_(accounts)))
    tx.add_all(AccountZone(account_id=account, name=zone.key) for account in accounts)
    tx.flush()
