"""Read the day on which each record was published, however its file spells it."""

import pickle
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, NamedTuple

from dateutil import parser

from .._io.bad_records import BadRecord
from .records import InputRecord

if TYPE_CHECKING:
    from spacy.tokens import Doc

MAX_LENGTH = 100
MAX_HELD_BYTES = 10_000_000  # More go to a temporary file.

_MISSING = {"", "-", "none", "null", "nan", "nat", "na", "<na>", "n/a", "#n/a", "\\n", "unknown"}
_ZERO_DATES = ("0000-00-00", "0001-01-01")  # What databases write for none.
_ZONE_NAME = r"(\([^)]*\)|\[[^]]*]|(?<=[-+]\d{4}) [A-Z]{3,4})$"  # After a zone's offset.
_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_ADVICE = "Write the dates as 2020-05-06"


class _Readings(NamedTuple):
    """A date's two readings. They are the same unless its day and month are bare numbers."""

    day_first: date | None
    month_first: date | None


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """As in POSIX. The library's own rule depends on today's date."""
        return year if century_specified or year > 99 else year + (1900 if year > 68 else 2000)


def with_dates(
    records: Iterable[InputRecord], field: str, skip: Callable[[str], None] | None = None
) -> Iterator[InputRecord]:
    """Yield one file's records in their order, each with `published` read from `field`.

    From a date such as 06/05/2020 on, they wait until another shows which number is the day.
    A bad record goes to `skip` as a message, or else raises.
    """
    shown: InputRecord | None = None  # The first whose date has only one reading.
    unsure: InputRecord | None = None
    day_first = False

    def quoted(record: InputRecord) -> str:
        return reprlib.repr(record.fields.get(field))

    def dated(record: InputRecord) -> InputRecord:
        readings = _read(record.fields.get(field))
        return record._replace(published=readings.day_first if day_first else readings.month_first)

    with _Held() as held:
        for record in records:
            try:
                readings = _read(record.fields.get(field))
            except BadRecord as error:
                cause = BadRecord(f"{field!r} is {quoted(record)}, {error}. {_ADVICE}")
                cause.report(record.where, skip, "--skip-bad skips bad records.")
                continue
            if readings.count(None) == 1:
                if shown is None:
                    shown, unsure, day_first = record, None, readings.month_first is None
                    yield from map(dated, held.release())
                elif day_first != (readings.month_first is None):
                    other = f"{quoted(shown)} ({shown.where})"
                    mixed = f"{quoted(record)} and {other} have day and month in different orders"
                    BadRecord(f"{mixed}. {_ADVICE}").report(record.where)
            elif readings.day_first != readings.month_first and shown is None:
                unsure = unsure or record
            if unsure:
                held.add(record)
            else:
                yield dated(record)
    if unsure:
        either = "{0.day} {0:%B} or {1.day} {1:%B}".format(*_read(unsure.fields[field]))
        problem = f"{quoted(unsure)} could be {either}, and no other date shows which"
        BadRecord(f"{problem}. {_ADVICE}").report(unsure.where)


class _Held(SpooledTemporaryFile[bytes]):
    """A queue of records on disk. Docs stay in memory, as each would take its vocabulary along."""

    def __init__(self) -> None:
        super().__init__(MAX_HELD_BYTES)
        self.length = 0
        self.docs: dict[int, Doc] = {}

    def add(self, record: InputRecord) -> None:
        if record.doc is not None:
            self.docs[self.length] = record.doc
        pickle.dump(record._replace(doc=None), self)
        self.length += 1

    def release(self) -> Iterator[InputRecord]:
        self.seek(0)
        for number in range(self.length):
            yield pickle.load(self)._replace(doc=self.docs.pop(number, None))


def _read(value: object) -> _Readings:
    """Dates, numbers and the missing values of pandas all print as they would be saved."""
    text = str(value)
    if len(text) > MAX_LENGTH:
        raise BadRecord("which is no date")
    return _readings(" ".join(text.split()).lstrip("=").strip("'\""))


@lru_cache(1024)
def _readings(text: str) -> _Readings:
    if text.lower() in _MISSING or text.startswith(_ZERO_DATES):
        return _Readings(None, None)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise BadRecord("a number that a spreadsheet has rounded")
    if found := _NUMERIC.search(text):
        first, _, second, year = found.groups()
        months = _Calendar.MONTHS
        readings = _Readings(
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
        readings = _Readings(*[_counted(number[1]) if number else _parse(zoneless)] * 2)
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
