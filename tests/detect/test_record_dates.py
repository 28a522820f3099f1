import tracemalloc
from datetime import date, datetime, timedelta, timezone

import numpy
import pytest

from spacy_gtn_ed._detect.reading import record_dates
from spacy_gtn_ed._detect.reading.record_dates import DateOrder, with_dates
from spacy_gtn_ed._detect.records import InputRecord
from spacy_gtn_ed._errors import InputError

DAY = date(2020, 5, 6)


def records(values, text=""):
    for number, value in enumerate(values, 1):
        yield InputRecord({"id": number, "text": text, "day": value}, f"line {number}")


def days(*values, **options):
    return [record.published for record in with_dates(records(values), "day", **options)]


SPELLINGS = """2020-05-06|2020-05-06T23:30:00-08:00|2020-05-06 00:10:00.123Z|2020/5/6|2020.05.06
2020-05-06T10:00+01:00[Europe/London]|2020-05-06 10:00:00 +0000 UTC|20200506|20200506103000
Wed, 06 May 2020 23:00:00 EST|Wed May 06 10:00:00 +0000 2020|May 6, 2020| 6th MAY\xa02020\t
Wed May 06 2020 10:00:00 GMT+0100 (British Summer Time)|Wednesday, May 6, 2020 at 9:05 p.m. ET
6-May-20|'2020-05-06|="2020-05-06"|43957|43957,75|1588760000|20200506T103000Z|2020050623
May 6, 2020 Wednesday, LATE EDITION|Last modified: May. 6th, 2020 / 8:15 AEST|Wed 6 May 2020 21.40
21.40 May 6 2020|6 mai 2020|Mittwoch, 6. Mai 2020, 10.30 Uhr|6 de mayo de 2020|6 мая 2020 г.
2020年5月6日|2020. május 6.|06-Mai-20|06MAY2020|2020-May-06|06/May/2020:10:00:00 +0000|2020 05 06"""
LATE = datetime(2020, 5, 6, 23, tzinfo=timezone(timedelta(hours=-8)))
OBJECTS = [DAY, LATE, numpy.datetime64("2020-05-06T10:00", "ns"), 43957.5, 20200506.0]
EPOCHS = [1588760000.5, 1588760000 * 10**3, 1588760000 * 10**6, 1588760000 * 10**9]


@pytest.mark.parametrize("value", [*SPELLINGS.replace("\n", "|").split("|"), *OBJECTS, *EPOCHS])
def test_a_date_in_any_spelling(value):
    assert days(value) == [DAY]


def test_a_missing_date_is_none():
    missing = [None, " ", float("nan"), numpy.datetime64("NaT", "s"), "<NA>", "#N/A", "0000-00-00"]
    assert days(*missing, DAY) == [*[None] * len(missing), DAY]


def test_nothing_is_published_in_the_future():
    year = date.today().year
    this, later = (f"1-May-{y % 100:02}" for y in (year, year + 2))
    assert days(this, later) == [date(year, 5, 1), date(year - 98, 5, 1)]
    assert days(2019110408) == [date(2019, 11, 4)]  # As Unix time, it is in 2033.


@pytest.mark.parametrize(
    "value", [0, "1970-01-01 00:00:00", "1969-12-31T19:00:00-05:00", "1/1/1900", "9999-12-31"]
)
def test_a_placeholder_is_no_date(value):
    assert days(value, DAY) == [None, DAY]


def test_a_year_of_two_digits_may_come_first():
    with pytest.raises(InputError, match=r"19 April 2023 \(dmy\) or 23 April 2019 \(ymd\)"):
        days("19/04/23")
    assert days("19/04/23", order=DateOrder.ymd) == [date(2019, 4, 23)]
    assert days("19/04/23", order=DateOrder.dmy) == [date(2023, 4, 19)]
    assert days("19/04/23", "98/12/01") == [date(2019, 4, 23), date(1998, 12, 1)]
    assert days("19/04/23", "01/12/98") == [date(2023, 4, 19), date(1998, 12, 1)]
    with pytest.raises(InputError, match="'19/04/23' is no date in the order mdy"):
        days("19/04/23", order=DateOrder.mdy)


@pytest.mark.parametrize("form", ["9.45 {}", "09.45.10 {}", "9:45-{}", "Posted:{}", "{} 9.45.10"])
def test_a_time_beside_bare_numbers_is_no_part_of_the_date(form):
    assert days(form.format("06.05.2020"), order=DateOrder.dmy) == [DAY]


@pytest.mark.parametrize(
    "value", ["3 May 2020, updated 6 May 2020", "4-6 May 2020", "6 listopad 2020"]
)
def test_a_date_in_doubt_is_not_guessed(value):
    with pytest.raises(InputError, match="line 1: 'day' is"):
        days(value)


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
    "form", ["{}/{}/2020", "{}.{}.2020 9:30", "Wed {}-{}-2020", "{}/{}/2020 1 PM"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_any_row_shows_which_number_is_the_day(form, order):
    unclear, clear = (form.format(*pair[::order]) for pair in (("06", "05"), (13, 5)))
    expected = [DAY, None, DAY, date(2020, 5, 13), DAY]
    assert days(unclear, "", "2020-05-06", clear, unclear) == expected


def test_an_order_that_no_row_shows_stops_the_run():
    assert days("05/05/2020") == [date(2020, 5, 5)]
    with pytest.raises(InputError, match=r"line 2: '06/05/2020' could be 6 May .* or 5 June"):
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
