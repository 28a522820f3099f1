"""Read the day on which each record was published, however its file spells it."""

import pickle
import reprlib
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from enum import StrEnum
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING

from ..._io.bad_records import BadRecord
from ..._io.days import Readings, read_day
from ..._io.stamps import time_of_day
from ..records import InputRecord

if TYPE_CHECKING:
    from spacy.tokens import Doc


class DateOrder(StrEnum):
    """Of day, month and year, as `Readings` lists them."""

    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


ANY_ORDER = frozenset(DateOrder)
MAX_HELD_BYTES = 10_000_000  # More go to a temporary file.

_ADVICE = "Write the dates as 2020-05-06"


def fitting(readings: Readings) -> frozenset[DateOrder]:
    """The orders in which a date can be read. No date fits them all."""
    return frozenset(_days(readings, ANY_ORDER)) or ANY_ORDER


def with_dates(
    records: Iterable[InputRecord],
    field: str,
    skip: Callable[[str], None] | None = None,
    *,
    order: DateOrder | None = None,
    elsewhere: frozenset[DateOrder] = ANY_ORDER,
) -> Iterator[InputRecord]:
    """Yield one file's records in their order, each with `published` read from `field`.

    With no `order`, from a date such as 06/05/2020 on they wait until others show it. If none
    does, the orders that fit `elsewhere` in the run decide.
    A bad record goes to `skip` as a message, or else raises.
    """
    orders = frozenset([order]) if order else ANY_ORDER
    shown_by = f"the order {order}"

    def quoted(record: InputRecord) -> str:
        return reprlib.repr(record.fields.get(field))

    def dated(record: InputRecord) -> InputRecord:
        days = _days(read_day(record.fields.get(field)), orders)
        if len(set(days.values())) > 1:
            either = " or ".join(f"{d.day} {d:%B %Y} ({name})" for name, d in days.items())
            problem = f"{quoted(record)} could be {either}, and no other date shows which"
            BadRecord(f"{problem}. Say it with --date-order, or date_order=").report(record.where)
        day = next(iter(days.values()), None)
        return record._replace(published=day, clock=time_of_day(record.fields.get(field)))

    with _Held() as held:
        for record in records:
            try:
                readings = read_day(record.fields.get(field))
            except BadRecord as error:
                cause = BadRecord(f"{field!r} is {quoted(record)}, {error}. {_ADVICE}")
                cause.report(record.where, skip, "--skip-bad skips bad records.")
                continue
            if not (left := orders & fitting(readings)):
                mixed = f"{quoted(record)} and {shown_by} have day and month in different orders"
                problem = f"{quoted(record)} is no date in {shown_by}" if order else mixed
                BadRecord(f"{problem}. {_ADVICE}").report(record.where)
            if left != orders:
                orders, shown_by = left, f"{quoted(record)} ({record.where})"
            if len(orders) == 1 and held.length:
                yield from map(dated, held.release())
            if held.length or len(set(_days(readings, orders).values())) > 1:
                held.add(record)
            else:
                yield dated(record)
        orders = orders & elsewhere or orders
        yield from map(dated, held.release())


def _days(readings: Readings, orders: frozenset[DateOrder]) -> dict[DateOrder, date]:
    each = zip(DateOrder, readings, strict=True)
    return {order: day for order, day in each if day and order in orders}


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
        self.length = 0
        self.seek(0)
