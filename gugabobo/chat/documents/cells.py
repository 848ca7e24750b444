"""What a spreadsheet's number means. Only its format says that it is a date, a time or a share."""

import re
from datetime import datetime, timedelta

BUILT_IN = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58), "y-m-d"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 55, 56), "h:mm:ss"),
    22: "y-m-d h:mm",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
}
"""Formats that a file gives by number alone. 27 to 36 and 50 to 58 are East Asian Excel's."""
_LITERAL = re.compile(r'"[^"]*"|\[(?!(?:h+|m+|s+)\])[^\]]*\]|[\\_*!].')
_LONGEST_DAYS = 10_000
"""Shown as a time, a larger number is a moment after 1927, and a smaller one a length."""
_DATES = (61, 1e6)
"""Excel miscounts the days before March 1900, and nobody means them."""


def shown(value: str, number_format: str, day_zero: datetime) -> str:
    code, number = _LITERAL.sub("", number_format.lower()).partition(";")[0], float(value)
    is_short_time = re.search("[hs]", code) and "y" not in code and abs(number) < _LONGEST_DAYS
    if "[" in code or is_short_time:
        return _length(number, decimals=3 if "s.0" in code else 0)
    if re.search("[ymdhs]|aaa", code) and _DATES[0] <= number < _DATES[1]:
        return str(day_zero + timedelta(seconds=round(number * 86400))).removesuffix(" 00:00:00")
    # Excel shows 15 digits, and stores 0.3 as 0.30000000000000004.
    if "%" in code:
        return f"{number * 100:.15g}%"
    if value.isdecimal():
        return value.zfill(len(code) if set(code) == {"0"} else 0)
    return f"{number:.15g}"


def _length(days: float, decimals: int) -> str:
    minutes, seconds = divmod(round(abs(days) * 86400, decimals), 60)
    sign, width = "-" if days < 0 else "", decimals + 3 if decimals else 2
    return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:0{width}.{decimals}f}"
