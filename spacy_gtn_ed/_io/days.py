"""Read the day on which something was published, however it is spelt."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from .bad_records import BadRecord

MAX_LENGTH = 100

_MISSING = r"|-|-1|0(\.0)?|none|null|nan|nat|na|<na>|#?n/a|\\n|unknown|(0000-00-00|0001-01-01).*"
# What programs write for no date: the first or last day of their calendar, in any time zone.
_PLACEHOLDERS = {
    *(date(1969, 12, 31), date(1970, 1, 1)),
    *(date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1)),
    *(date(1601, 1, 1), date(1753, 1, 1), date(9999, 12, 31)),
}
_LANGUAGES = (
    "ar bg ca cs da de el es et fi fr he hi hr hu id it lt lv nb nl pl pt ro ru sk sl sr sv tr uk"
)
_ZONE_NAME = r"(\([^)]*\)|\[[^]]*]|(?<=[-+]\d{4}) [A-Z]{3,4})$"  # After a zone's offset.
_DOTTED_TIME = r"(?<![\d.])(\d\d?)\.(\d\d)(?![\d.])"
_TIME = r"(?<!\d)\d\d?:\d\d(:\d\d)?"
_START, _END = r"(?<!\d)(?<!\d[./-])", r"(?!\d)"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?", r"(?P<year>\d{4})"
_NAME, _GAP = r"(?P<month>[^\s\d.,:/(\[|-]{3,})", r"[-.,/ ]*(?:(?:of|de|del) )?"
# The first of these that is found counts, so a time such as 10.30.00 is no date beside a real one.
_FORMS = [
    rf"{_START}{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?{_DAY}{_END}",
    rf"^{_YEAR} (?P<month>\d\d?) {_DAY}{_END}",
    rf"{_START}{_DAY}{_GAP}{_NAME}{_GAP}(?P<year>\d{{4}}|(?<=-)\d\d){_END}",
    rf"{_NAME}{_GAP}{_DAY}[-.,/ ]+{_YEAR}{_END}",
    rf"{_START}{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}{_END}",
    rf"{_START}(?P<first>\d\d?)([-/. ]) ?(?P<second>\d\d?)\2 ?(?P<third>\d{{4}}){_END}",
    rf"{_START}(?P<first>\d\d?)([-/. ]) ?(?P<second>\d\d?)\2 ?(?P<third>\d\d?){_END}",
]


class Readings(NamedTuple):
    """A date in each order of its parts. They are the same unless those are bare numbers."""

    day_first: date | None
    month_first: date | None
    year_first: date | None


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """A year of two digits is the latest that is not in the future."""
        latest = _tomorrow().year
        return year if century_specified or year > 99 else latest - (latest - year) % 100


_CALENDAR = _Calendar()
_NO_DAY = Readings(None, None, None)


def read_day(value: object) -> Readings:
    """Dates, numbers and the missing values of pandas all print as they would be saved."""
    text = str(value)
    if len(text) > MAX_LENGTH:
        raise BadRecord("which is no date")
    return _readings(" ".join(text.split()).lstrip("=").strip("'\""))


@lru_cache(1024)
def _readings(text: str) -> Readings:
    if re.fullmatch(_MISSING, text.lower()):
        return _NO_DAY
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise BadRecord("a number that a spreadsheet has rounded")
    if number := re.fullmatch(r"(\d+)(?:[.,]\d+|(?<=\d{8})[T ]\d\d.*)?", text):
        readings = Readings(*[_counted(number[1])] * 3)
    else:
        readings = _written(re.sub(_DOTTED_TIME, r"\1:\2", text))
    if not any(readings):
        raise BadRecord("which is no date with a day, a month and a year")
    return _NO_DAY if _PLACEHOLDERS.intersection(readings) else readings


def _written(text: str) -> Readings:
    """The day as written, in its own time zone, whatever words stand around it."""
    timeless = re.sub(_TIME, "|", text)
    for form in _FORMS:
        matches = re.finditer(form, timeless)
        found = {_in_each_order(match.groupdict()) for match in matches} - {_NO_DAY}
        if len(found) > 1:
            raise BadRecord("which holds more than one date")
        if found:
            return found.pop()
    if not any(map(_CALENDAR.month, re.findall("[A-Za-z]+", text))):
        return _NO_DAY  # The library would guess at the order of bare numbers.
    day = _parse(re.sub(_ZONE_NAME, "", text))
    years = re.findall(r"\b(?:19|20)\d\d\b", text)
    if day and years and str(day.year) not in years:  # It took another number for the year.
        return _NO_DAY
    return Readings(day, day, day)


def _in_each_order(parts: dict[str, str]) -> Readings:
    if "year" in parts:
        return Readings(*[_day(parts["year"], parts["month"], parts["day"])] * 3)
    first, second, third = parts.values()
    year_first = _day(first, second, third) if len(third) <= 2 else None
    return Readings(_day(third, second, first), _day(third, first, second), year_first)


def _day(year: str, month: str, day: str) -> date | None:
    number = int(month) if month.isdecimal() else _CALENDAR.month(month) or _foreign_month(month)
    if number and re.fullmatch(r"(1[5-9]|20|99)?\d\d", year):
        with suppress(ValueError):
            return date(_CALENDAR.convertyear(int(year), len(year) > 2), number, int(day))
    return None


@lru_cache(1024)
def _foreign_month(name: str) -> int | None:
    """None unless the languages agree: "listopad" is November in Czech, and October in Croatian."""
    import dateparser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    days = (
        dateparser.parse(f"15 {name} 2000", languages=[language], settings=settings)
        for language in _LANGUAGES.split()
    )
    months = {day.month for day in days if day}
    return months.pop() if len(months) == 1 else None


def _counted(digits: str) -> date | None:
    """Excel's days, digits such as 20200506, or Unix time in seconds down to nanoseconds."""
    if len(digits) == 5:
        return date(1899, 12, 30) + timedelta(int(digits))
    spelt = None
    if len(digits) in (8, 10, 12, 14, 17) and digits[:2] in ("18", "19", "20"):
        spelt = _day(digits[:4], digits[4:6], digits[6:8])
    if len(digits) in (9, 10, 13, 15, 16, 18, 19) or (len(digits) == 12 and not spelt):
        seconds = int(digits) // 1000 ** (len(digits) // 3 - 3)
        if (day := date(1970, 1, 1) + timedelta(seconds=seconds)) <= _tomorrow():
            return day
    return spelt


def _parse(text: str) -> date | None:
    """Two defaults show whether a part is missing."""
    with suppress(ValueError, ArithmeticError):
        one, other = (
            parser.parse(text, _CALENDAR, default=default, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 16))
        )
        return one if one == other else None
    return None


def _tomorrow() -> date:
    """Nothing is published later, in any time zone."""
    return date.today() + timedelta(1)
