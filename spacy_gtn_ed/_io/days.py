"""Read a day, however it is spelt."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from .bad_records import BadRecord

MAX_LENGTH = 100

_MISSING = {"", "-", "none", "null", "nan", "nat", "na", "<na>", "n/a", "#n/a", "\\n", "unknown"}
_ZERO_DATES = ("0000-00-00", "0001-01-01")  # What databases write for none.
_ZONE_NAME = r"(\([^)]*\)|\[[^]]*]|(?<=[-+]\d{4}) [A-Z]{3,4})$"  # After a zone's offset.
_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")


class Readings(NamedTuple):
    """A date's two readings. They are the same unless its day and month are bare numbers."""

    day_first: date | None
    month_first: date | None


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """As in POSIX. The library's own rule depends on today's date."""
        return year if century_specified or year > 99 else year + (1900 if year > 68 else 2000)


def read_day(value: object) -> Readings:
    """Dates, numbers and the missing values of pandas all print as they would be saved."""
    text = str(value)
    if len(text) > MAX_LENGTH:
        raise BadRecord("which is no date")
    return _readings(" ".join(text.split()).lstrip("=").strip("'\""))


@lru_cache(1024)
def _readings(text: str) -> Readings:
    if text.lower() in _MISSING or text.startswith(_ZERO_DATES):
        return Readings(None, None)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise BadRecord("a number that a spreadsheet has rounded")
    if found := _NUMERIC.search(text):
        first, _, second, year = found.groups()
        months = _Calendar.MONTHS
        readings = Readings(
            *(
                _parse(f"{text[: found.start()]} {day} {months[month - 1][0]} {year} ")
                if 1 <= month <= 12
                else None
                for day, month in ((first, int(second)), (second, int(first)))
            )
        )
    else:
        number = re.fullmatch(r"(\d+)(?:[.,]\d+)?", text)
        zoneless = re.sub(_ZONE_NAME, "", text)
        readings = Readings(*[_counted(number[1]) if number else _parse(zoneless)] * 2)
    if not any(readings):
        raise BadRecord("which is no date with a day, a month and a year")
    return readings


def _counted(digits: str) -> date | None:
    """Excel's days, digits such as 20200506, or Unix time in seconds down to nanoseconds."""
    if len(digits) == 5:
        return date(1899, 12, 30) + timedelta(int(digits))
    if len(digits) in (8, 12, 14) and digits[:2] in ("18", "19", "20"):
        return _parse(digits)
    if len(digits) in (9, 10, 12, 13, 15, 16, 18, 19):
        seconds = int(digits) // 1000 ** (len(digits) // 3 - 3)
        return date(1970, 1, 1) + timedelta(seconds=seconds)
    return None


def _parse(text: str) -> date | None:
    """The day as written, in its own time zone. Two defaults show whether a part is missing."""
    with suppress(ValueError, ArithmeticError):
        one, other = (
            parser.parse(text, _Calendar(), default=default, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 16))
        )
        return one if one == other else None
    return None
