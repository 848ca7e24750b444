"""Each person's time zone."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sqlalchemy import bindparam, delete, select

from gugabobo.chat.reminders.tables import AccountZone
from gugabobo.config import Settings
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
_IN_CHINESE = {
    **dict.fromkeys(("北京", "北京时间", "上海", "中国", "东八区", "beijing"), "Asia/Shanghai"),
    "香港": "Asia/Hong_Kong",
    "台北": "Asia/Taipei",
    "新加坡": "Asia/Singapore",
    "东京": "Asia/Tokyo",
}


@cache
def _names() -> dict[str, str]:
    """Also by city alone, and as a whole-hour offset, whose sign the database writes backwards."""
    zones = sorted(available_timezones())
    cities = {name.rpartition("/")[2].lower(): name for name in zones if "GMT" not in name}
    offsets = {
        f"{prefix}{hours:+}": f"Etc/GMT{-hours:+}"
        for prefix in ("utc", "gmt")
        for hours in range(-12, 15)
    }
    return cities | {name.lower(): name for name in zones} | offsets | _IN_CHINESE


def named(name: str) -> ZoneInfo:
    if not (found := _names().get("_".join(name.lower().split()))):
        raise Refusal("reminders.unknown_zone", name=name[:60])
    return ZoneInfo(found)


def zone_of(tx: Tx, settings: Settings, person_id: int | None) -> ZoneInfo:
    name = tx.connection().scalar(_LATEST, {"person_id": person_id})
    return ZoneInfo(name) if name else settings.timezone


def choose(tx: Tx, person_id: int, zone: ZoneInfo) -> None:
    accounts = tx.scalars(select(Account.id).where(Account.person_id == person_id)).all()
    tx.execute(delete(AccountZone).where(AccountZone.account_id.in_(accounts)))
    tx.add_all(AccountZone(account_id=account, name=zone.key) for account in accounts)
    tx.flush()
