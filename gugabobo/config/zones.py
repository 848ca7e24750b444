"""Time zones as people write and read them."""

import re
from functools import cache
from unicodedata import normalize
from zoneinfo import ZoneInfo, available_timezones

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


def find(name: str) -> ZoneInfo | None:
    found = _names().get("_".join(normalize("NFKC", name).lower().split()))
    return ZoneInfo(found) if found else None


def label(zone: ZoneInfo) -> str:
    """`UTC+8` for what the database calls `Etc/GMT-8`. `find` reads it back."""
    offset = re.fullmatch(r"Etc/GMT([+-]\d+)", zone.key)
    return f"UTC{-int(offset[1]):+}" if offset else zone.key
