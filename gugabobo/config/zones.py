"""Time zones as people write and read them."""

import re
from functools import cache
from unicodedata import normalize
from zoneinfo import ZoneInfo, available_timezones

_IN_CHINESE = {
    **dict.fromkeys(("北京", "北京时间", "上海", "中国", "东八区", "beijing"), "Asia/Shanghai"),
    **dict.fromkeys(("广州", "深圳", "杭州", "南京", "成都", "重庆", "武汉"), "Asia/Shanghai"),
    "香港": "Asia/Hong_Kong",
    "台北": "Asia/Taipei",
    "新加坡": "Asia/Singapore",
    "东京": "Asia/Tokyo",
    "澳门": "Asia/Macau",
    "首尔": "Asia/Seoul",
    "曼谷": "Asia/Bangkok",
    "吉隆坡": "Asia/Kuala_Lumpur",
    "迪拜": "Asia/Dubai",
    "悉尼": "Australia/Sydney",
    "墨尔本": "Australia/Melbourne",
    "伦敦": "Europe/London",
    "巴黎": "Europe/Paris",
    "柏林": "Europe/Berlin",
    "莫斯科": "Europe/Moscow",
    "纽约": "America/New_York",
    "多伦多": "America/Toronto",
    "芝加哥": "America/Chicago",
    "温哥华": "America/Vancouver",
    **dict.fromkeys(("洛杉矶", "旧金山", "西雅图"), "America/Los_Angeles"),
}
_AMERICAN = {"est": "America/New_York", "mst": "America/Denver", "pst": "America/Los_Angeles"}
"""The database's own EST and MST have no summer time. CST is also China's, so it is not taken."""


@cache
def _names() -> dict[str, str]:
    """Also by city alone, and as a whole-hour offset, whose sign the database writes backwards."""
    zones = sorted(available_timezones())
    cities = {name.rpartition("/")[2].lower(): name for name in zones if "GMT" not in name}
    offsets = {
        prefix + written: f"Etc/GMT{-hours:+}"
        for prefix in ("utc", "gmt")
        for hours in range(-12, 15)
        for written in (f"{hours:+}", f"{hours:+}:00", f"{hours:+03}:00")
    }
    return cities | {name.lower(): name for name in zones} | offsets | _IN_CHINESE | _AMERICAN


def find(name: str) -> ZoneInfo | None:
    found = _names().get("_".join(normalize("NFKC", name).lower().split()))
    return ZoneInfo(found) if found else None


def label(zone: ZoneInfo) -> str:
    """`UTC+8` for what the database calls `Etc/GMT-8`. `find` reads it back."""
    offset = re.fullmatch(r"Etc/GMT([+-]\d+)", zone.key)
    return f"UTC{-int(offset[1]):+}" if offset else zone.key
