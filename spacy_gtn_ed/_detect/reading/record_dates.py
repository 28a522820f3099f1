"""Read the day on which each record was published, however its file spells it."""

import pickle
import reprlib
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

from ..._io.bad_records import BadRecord
from ..._io.days import read_day
from ..records import InputRecord

if TYPE_CHECKING:
    from spacy.tokens import Doc

MAX_HELD_BYTES = 10_000_000  # More go to a temporary file.

_ADVICE = "Write the dates as 2020-05-06"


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
        readings = read_day(record.fields.get(field))
        return record._replace(published=readings.day_first if day_first else readings.month_first)

    with _Held() as held:
        for record in records:
            try:
                readings = read_day(record.fields.get(field))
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
        either = "{0.day} {0:%B} or {1.day} {1:%B}".format(*read_day(unsure.fields[field]))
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
