import tracemalloc
from datetime import date, datetime, timedelta, timezone

import numpy
import pytest

from spacy_gtn_ed._detect.reading import record_dates
from spacy_gtn_ed._detect.reading.record_dates import with_dates
from spacy_gtn_ed._detect.records import InputRecord
from spacy_gtn_ed._errors import InputError

DAY = date(2020, 5, 6)


def records(values, text=""):
    for number, value in enumerate(values, 1):
        yield InputRecord({"id": number, "text": text, "day": value}, f"line {number}")


def days(*values, skip=None):
    return [record.published for record in with_dates(records(values), "day", skip)]


SPELLINGS = """2020-05-06|2020-05-06T23:30:00-08:00|2020-05-06 00:10:00.123Z|2020/5/6|2020.05.06
2020-05-06T10:00+01:00[Europe/London]|2020-05-06 10:00:00 +0000 UTC|20200506|20200506103000
Wed, 06 May 2020 23:00:00 EST|Wed May 06 10:00:00 +0000 2020|May 6, 2020| 6th MAY\xa02020\t
Wed May 06 2020 10:00:00 GMT+0100 (British Summer Time)|Wednesday, May 6, 2020 at 9:05 p.m. ET
6-May-20|'2020-05-06|="2020-05-06"|43957|43957,75|1588760000|20200506T103000Z"""
LATE = datetime(2020, 5, 6, 23, tzinfo=timezone(timedelta(hours=-8)))
OBJECTS = [DAY, LATE, numpy.datetime64("2020-05-06T10:00", "ns"), 43957.5, 20200506.0]
EPOCHS = [1588760000.5, 1588760000 * 10**3, 1588760000 * 10**6, 1588760000 * 10**9]


@pytest.mark.parametrize("value", [*SPELLINGS.replace("\n", "|").split("|"), *OBJECTS, *EPOCHS])
def test_a_date_in_any_spelling(value):
    assert days(value) == [DAY]


def test_a_missing_date_is_none():
    missing = [None, " ", float("nan"), numpy.datetime64("NaT", "s"), "<NA>", "#N/A", "0000-00-00"]
    assert days(*missing, DAY) == [*[None] * len(missing), DAY]


def test_a_two_digit_year_does_not_follow_the_clock():
    assert days("1 May 68", "1 May 69") == [date(2068, 5, 1), date(1969, 5, 1)]


@pytest.mark.parametrize(
    "value",
    ["May 6", "May 2020", "Monday", "today", 2020, 200506, "31/02/2020", "#####", True, "9" * 999],
)
def test_what_is_no_whole_date_is_a_bad_record(value):
    with pytest.raises(InputError, match=r"line 2: 'day' is .*no date"):
        days(DAY, value)
    notes = []
    assert days(value, DAY, skip=notes.append) == [DAY]
    assert len(notes) == 1


def test_a_rounded_number_is_refused():
    with pytest.raises(InputError, match="spreadsheet has rounded"):
        days("1.58876E+12")


@pytest.mark.parametrize(
    "form", ["{}/{}/2020", "{}.{}.20 9:30", "Wed {}-{}-2020", "{}/{}/2020 1 PM"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_any_row_shows_which_number_is_the_day(form, order):
    unclear, clear = (form.format(*pair[::order]) for pair in (("06", "05"), (13, 5)))
    expected = [DAY, None, DAY, date(2020, 5, 13), DAY]
    assert days(unclear, "", "2020-05-06", clear, unclear) == expected


def test_an_order_that_no_row_shows_stops_the_run():
    assert days("05/05/2020") == [date(2020, 5, 5)]
    with pytest.raises(InputError, match="line 2: '06/05/2020' could be 6 May or 5 June"):
        days("05/05/2020", "06/05/2020", "2020-05-13", "07/05/2020", skip=print)
    with pytest.raises(InputError, match=r"line 3: .*\(line 1\) have day and month in different"):
        days("13/05/2020", "06/05/2020", "05/13/2020", skip=print)


def test_records_wait_on_disk_and_keep_their_docs(monkeypatch):
    monkeypatch.setattr(record_dates, "MAX_HELD_BYTES", 1000)
    doc = object()
    source = (
        r._replace(fields=r.fields | {"text": f"{i:50000}"}, doc=None if i else doc)
        for i, r in enumerate(records(["6/5/2020"] * 200 + ["13/5/2020"]))
    )
    tracemalloc.start()
    found = [(int(r.text), r.published, r.doc) for r in with_dates(source, "day")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[:200] == [(i, DAY, None if i else doc) for i in range(200)]
    assert peak < 2_000_000  # The texts take 10 MB.
