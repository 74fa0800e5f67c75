"""Reads the ways in which providers spell a date. Whatever names no single day is left out."""

import re
from datetime import date, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        r"^(?P<year>\d{4})\s*[-/.年]\s*(?P<month>\d{1,2})\s*[-/.月]\s*(?P<day>\d{1,2})(?!\d)",
        rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})\b",
        rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})\b",
    )
]
_UNIT_HOURS = {
    **dict.fromkeys(("sec", "秒"), 1 / 3600),
    **dict.fromkeys(("min", "分钟"), 1 / 60),
    **dict.fromkeys(("hour", "hr", "小时"), 1),
    **dict.fromkeys(("day", "天"), 24),
    **dict.fromkeys(("week", "周"), 7 * 24),
    **dict.fromkeys(("month", "个月"), 30 * 24),
    **dict.fromkeys(("year", "年"), 365 * 24),
}
_AGO = re.compile(rf"(\d{{1,4}}|an?)\s*({'|'.join(_UNIT_HOURS)})[a-z]*\s*(?:ago|前)")
_DAYS_BACK = {"today": 0, "just now": 0, "今天": 0, "yesterday": 1, "昨天": 1}


def read_date(value: object, now: datetime) -> date | None:
    """The calendar day as the provider wrote it, whatever its zone."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if not isinstance(value, str):
        return None
    text = value[:80].strip().lower()
    try:
        for pattern in _CALENDAR:
            if found := pattern.search(text):
                month = _MONTHS.index(found["month"]) + 1 if found["month"].isalpha() else int(found["month"])
                day = date(int(found["year"]), month, int(found["day"]))
                # Year 1 and the Unix epoch stand in for "unknown".
                return day if day.year > 1000 and day != date(1970, 1, 1) else None
        if found := _AGO.fullmatch(text):
            count = int(found[1]) if found[1].isdigit() else 1
            return (now - timedelta(hours=count * _UNIT_HOURS[found[2]])).date()
    except (ValueError, OverflowError):
        return None
    return (now - timedelta(days=_DAYS_BACK[text])).date() if text in _DAYS_BACK else None
