import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_gtn_ed._steps.time_phrases import event_date

WEDNESDAY = date(2020, 5, 6)


def resolved(marked, status="actual", published=WEDNESDAY):
    (time,) = re.findall(r"\[(.*)]", marked)
    return event_date(time, published, status, re.sub(r"[][]", "", marked))


@pytest.mark.parametrize(
    ("marked", "past", "future"),
    [
        ("on [Monday]", "2020-05-04", "2020-05-11"),
        ("on [FRIDAY NIGHT]", "2020-05-01", "2020-05-08"),
        ("on [Wednesday]", "2020-05-06", "2020-05-06"),
        ("after [Monday]’s raid", "2020-05-04", "2020-05-11"),
        ("in [late December]", "2019-12", "2020-12"),
        ("on [Jan. 3rd]", "2020-01-03", "2021-01-03"),
        ("on the [6th of May]", "2020-05-06", "2020-05-06"),
        ("on [May 8]", None, "2020-05-08"),
        ("in [April]", "2020-04", None),
        ("at 1930 GMT on [March 2]", "2020-03-02", "2021-03-02"),
    ],
)
def test_status_gives_the_direction(marked, past, future):
    assert (resolved(marked), resolved(marked, "future")) == (past, future)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[last Wednesday]", "2020-04-29"),
        ("[next Monday]", "2020-05-11"),
        ("[last night]", "2020-05-05"),
        ("at [8.10am today]", "2020-05-06"),
        ("at [about 9:30 p.m. EDT yesterday]", "2020-05-05"),
        ("[this morning]", "2020-05-06"),
        ("[eleven days ago]", "2020-04-25"),
        ("[earlier this week]", "2020-05"),
        ("[last month]", "2020-04"),
        ("[last May]", "2019-05"),
        ("in [June of next year]", "2021-06"),
        ("[a year ago]", "2019"),
        ("in [mid-2011]", "2011"),
        ("in the [third quarter of 2011]", "2011"),
        ("on [Tuesday, February 29, 2000]", "2000-02-29"),
    ],
)
def test_a_date_is_as_exact_as_its_text(marked, expected):
    assert resolved(marked, None) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "for [two days]",
        "[two days later]",
        "the [next month]",
        "in the [1990s]",
        "at [1930]",
        "[10]",
        "on [June 31]",
        "on [February 29, 2019]",
        "since [Monday]",
        "from [2010] to 2015",
        "[next Friday]",  # In two days, or nine?
        "[last week]",  # It began in April and ended in May.
        "Hired in 1990, she left in [March].",
    ],
)
def test_an_unsure_date_is_empty(marked):
    assert resolved(marked) is None


@pytest.mark.parametrize("status", [None, "negated", "uncertain"])
def test_tense_gives_the_direction_where_status_does_not(status):
    assert resolved("Nobody was hurt on [Friday].", status) == "2020-05-01"
    assert resolved("They will not meet on [Friday].", status) == "2020-05-08"
    assert resolved("Talks on [Friday]?", status) is None


def test_without_the_articles_date_only_a_whole_date_is_given():
    times = ["[today]", "[Monday]", "[May 4]", "[May last year]", "[May 4, 2019]", "[2019]"]
    found = [resolved(time, published=None) for time in times]
    assert found == [None, None, None, None, "2019-05-04", "2019"]


WORDS = "last next this Monday May Feb 29 31 0 999 2019 year week days ago today , of 9pm"


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=4).map(" ".join) | st.text(),
    st.dates(),
    st.sampled_from([None, "actual", "future"]),
)
def test_any_text_gives_a_real_date_or_none(text, published, status):
    if found := event_date(text, published, status, None):
        assert date.fromisoformat(f"{found}-01-01"[:10])
