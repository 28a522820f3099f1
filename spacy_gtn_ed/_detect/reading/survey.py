"""Look ahead in a run's files, for what no one of them can show."""

from collections.abc import Iterator
from contextlib import suppress

from ..._errors import InputError
from ..._io.bad_records import BadRecord
from ..._io.days import read_day
from ..records import InputRecord
from .fields import Fields, lacking, requiring, stored_as
from .files import read
from .record_dates import ANY_ORDER, DateOrder, fitting
from .sources import Source


def check_fields(sources: list[Source], fields: Fields, *, skip_bad: bool) -> None:
    """Stop if no record is good, or none has a named field. Most often the first one settles it."""
    if not (names := fields.others) and not skip_bad:
        return
    first_bad, is_unread = "", False

    def skip(message: str) -> None:
        nonlocal first_bad
        first_bad = first_bad or message

    def records() -> Iterator[InputRecord]:
        nonlocal is_unread
        for source in sources:
            try:
                yield from read(source, fields, skip)
            except (InputError, OSError):
                is_unread = True  # The run reports it, and an archive's other shards go on.

    try:
        for record in requiring(records(), fields):
            if not (names := lacking(record, names, fields.text)):
                return
    except InputError:
        if not is_unread:
            raise
    if first_bad and skip_bad and not is_unread:
        raise InputError(f"Every record is bad. The first is {first_bad}.")


def shared_orders(sources: list[Source], fields: Fields) -> frozenset[DateOrder]:
    """The orders of day, month and year that fit the dates of all the files."""
    shared = ANY_ORDER
    for source in sources:
        with suppress(InputError, OSError):  # The run reports it.
            shared &= _orders_in(source, fields)
    return shared


def _orders_in(source: Source, fields: Fields) -> frozenset[DateOrder]:
    """Read until one order is left, or a date such as 2020-05-06 shows that none is needed."""
    orders, key = ANY_ORDER, stored_as(fields.date or "", fields.text)
    for record in read(source, fields, lambda message: None):
        with suppress(BadRecord):
            readings = read_day(record.fields.get(key))
            orders &= fitting(readings)
            if len(orders) < 2 or (any(readings) and len(set(readings)) == 1):
                break
    return orders
