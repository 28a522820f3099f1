import re
from datetime import date
from functools import cache

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_gtn_ed
from spacy_gtn_ed._events import PARTS, EventMention, Mention, get_events, set_events
from spacy_gtn_ed._steps import time_expressions

WEDNESDAY = date(2020, 5, 6)
MARK = re.compile(r"\[(.*?)]|\{(.*?)}|<(.*?)>")


@cache
def pipeline(parsed):
    nlp = (
        spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"]) if parsed else spacy.blank("en")
    )
    return nlp, nlp.create_pipe("gtn_event_dates")


def dated(
    marked, status="actual", published=WEDNESDAY, *, parsed=True, score=0.9, label="Type", aside=0
):
    """Marks are [a time], {the trigger} and <a place>. By default the first word triggers."""
    nlp, add_dates = pipeline(parsed)
    trigger, arguments = (0, 1), []
    for n, mark in enumerate(MARK.finditer(marked)):
        place = mark.start() - 2 * n, mark.end() - 2 * n - 2
        if mark[2]:
            trigger = place
        else:
            arguments.append(Mention(*place, "time" if mark[1] else "place", score))
    doc = nlp(MARK.sub(lambda mark: mark[0][1:-1], marked))
    doc._.published = published
    doc.spans[PARTS] = [doc.char_span(0, aside, "dateline")] if aside else []
    set_events(doc, [EventMention(*trigger, label, status=status, arguments=tuple(arguments))])
    (event,) = get_events(add_dates(doc))
    assert get_events(add_dates(doc))[0].arguments == event.arguments
    return event.date, [(a.label, doc.text[a.start : a.end]) for a in event.arguments]


def resolved(marked, *args, **kwargs):
    return dated(marked, *args, **kwargs)[0]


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
    found = [resolved(marked, status, parsed=False) for status in ("actual", "future")]
    assert found == [past, future]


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
        'She wrote: "He {died} [this morning]."',
        "from [2010] to 2015",
        "[next Friday]",  # In two days, or nine?
        "[last week]",  # It began in April and ended in May.
        "Hired in 1990, she left in [March].",
    ],
)
def test_an_unsure_date_is_empty(marked):
    assert resolved(marked) is None


@pytest.mark.parametrize("parsed", [True, False])
@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("on [Thursday] last week", "2020-04-30"),
        ("on Thursday  of\n[last week]", "2020-04-30"),
        ("on [Tuesday] (21 April)", "2020-04-21"),
        ("on [Tuesday] (22 April)", None),
        ("last year on [9 April]", "2019-04-09"),
        ("in [April], 2016", "2016-04"),
        ("just after [9 pm Sunday]", "2020-05-03"),
        ("on Easter [Monday]", None),
        ("on the previous [Monday]", None),
        ("a week ago [Monday]", None),
        ("on [Sunday] last week", None),
        ("on [Monday] and Tuesday", None),
        ("between 2011 and [2014]", None),
        ("on 3-[5 March]", None),
        ("on [March 3]-5", None),
        ("more than [two years ago]", None),
        ("since early [March]", None),
    ],
)
def test_the_whole_expression_is_read(time, expected, parsed):
    assert resolved(f"Rebels {{raided}} the port {time}.", parsed=parsed) == expected


@pytest.mark.parametrize(
    ("marked", "status", "expected"),
    [
        ("Nobody was {hurt} on [Friday].", "negated", "2020-05-01"),
        ("They will not {meet} on [Friday].", "negated", "2020-05-08"),
        ("She will say that he {quit} on [Friday].", None, "2020-05-01"),
        ("She said that he will {quit} on [Friday].", None, "2020-05-08"),
        ("He may have {died} on [Friday].", "uncertain", "2020-05-01"),
        ("The sale should be {completed} in [October].", "actual", "2020-10"),
        ("They are due to {meet} on [Friday].", None, "2020-05-08"),
        ("They were due to {meet} on [Monday].", "future", None),
        ("They agreed to {meet} on [Friday].", "future", "2020-05-08"),
        ("They {agreed} to meet on [Friday].", "actual", None),
        ("The {vote} had been planned for [April].", "future", "2020-04"),
        ("The mayor goes on {trial} on [Friday].", "actual", None),
        ("Police will study [Friday]'s {crash}.", "actual", "2020-05-01"),
        ("Police will {study} [Friday]'s crash.", "future", None),
        ("{Talks} on [Friday]?", None, None),
    ],
)
def test_the_times_own_clause_gives_the_direction(marked, status, expected):
    assert resolved(marked, status) == expected


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        ("The war began in 1998.", None),
        ("The war began in 1998. It went badly.\n\n", None),
        ("The war began six years ago.", None),
        ("The war began in 1998. Talks failed on Monday.", "2020-03-09"),
        ("They have ruled the hills since 1998.", "2020-03-09"),
        ("They hold about 1998 prisoners.", "2020-03-09"),
    ],
)
def test_a_story_set_in_another_year_does_not_get_this_one(earlier, expected):
    assert resolved(f"{earlier} Rebels {{raided}} the port on [9 March].") == expected


def test_a_year_later_in_the_sentence_counts_but_a_datelines_does_not():
    assert resolved("He was {held} in [February] and freed in July 2012.") is None
    marked = "OSLO, 2 January 2019. Rebels {raided} the port on [9 March]."
    assert (resolved(marked), resolved(marked, aside=20)) == (None, "2020-03-09")


def test_a_charge_does_not_take_the_crimes_date():
    marked = "He was {charged} in the [March 9] shooting."
    assert (resolved(marked), resolved(marked, label="Justice:Charge")) == ("2020-03-09", None)


@pytest.mark.parametrize(
    ("stamp", "time", "status", "expected"),
    [
        ("2020-05-06T23:10:00Z", "Thursday", "actual", None),
        ("2020-05-06T08:10:00Z", "Thursday", "actual", "2020-04-30"),
        ("2020-05-06T00:00:00Z", "Tuesday", "future", "2020-05-12"),
        ("Wed, 06 May 2020 01:10:00 GMT", "Tuesday", "future", None),
        ("2020-05-06T01:10:00Z", "Monday", "actual", "2020-05-04"),
        ("2020-05-06T01:10:00Z", "yesterday", "actual", None),
        (1588727400, "yesterday", "actual", None),
        ("2020-05-06T01:10:00+02:00", "yesterday", "actual", "2020-05-05"),
    ],
)
def test_a_stamps_day_may_not_be_the_writers(stamp, time, status, expected):
    assert resolved(f"[{time}]", status, stamp, parsed=False) == expected


def test_a_records_time_of_day_reaches_the_dates():
    text = "Police arrested two men on Thursday."
    records = [{"text": text, "at": at} for at in ("2020-05-06T23:10:00Z", "2020-05-06")]
    rows = spacy_gtn_ed.table(records, date_field="at")
    assert [row["date"] for row in rows] == [None, "2020-04-30"]


@pytest.mark.parametrize(
    ("marked", "day", "arguments"),
    [
        (
            "He was {held} in the <port> [Mombasa Sunday].",
            "2020-05-03",
            "place=Mombasa time=Sunday",
        ),
        ("He was {held} in [Hull Sunday night].", "2020-05-03", "place=Hull time=Sunday night"),
        (
            "It is the worst since [June 2], [1999], when six {died}.",
            "1999-06-02",
            "time=June 2, 1999",
        ),
        ("The rain was followed by [1910] {landslides}.", None, ""),
        ("He was {shot} in the [1800] block of Elm Street.", None, ""),
        ("The [1910] {landslides} were worse.", "1910", "time=1910"),
        ("He was {held} on Good [Friday].", None, "time=Good Friday"),
    ],
)
def test_a_models_arguments_are_mended(marked, day, arguments):
    found, mended = dated(marked)
    assert (found, " ".join(map("=".join, mended))) == (day, arguments)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("In [February 14] miners were {killed}.", "2020-02"),
        ("In [February] 14 miners were {killed}.", "2020-02"),
        ("On [February 14] miners were {killed}.", "2020-02-14"),
        ("On [April 2 1900] people were {held}.", None),
        ("In [April 2000] angry farmers were {held}.", None),
        ("In [April 2000] police {held} him.", "2000-04"),
        ("In [April 2011] farmers were {held}.", "2011-04"),
        ("He was {held} in the [April 2000] riots.", "2000-04"),
        ("Police {arrested} Anna May on [Monday].", "2020-05-04"),
        ("Police {arrested} Brian May [yesterday].", "2020-05-05"),
        ("Police {arrested} Orr [May 3].", "2020-05-03"),
    ],
)
def test_a_count_or_a_surname_is_no_part_of_a_date(marked, expected):
    assert resolved(marked) == expected


def test_a_count_after_a_month_goes_to_what_it_counts():
    found = dated("In [February 14] <villages> were {flooded}.")
    assert found == ("2020-02", [("time", "February"), ("place", "14 villages")])


@pytest.mark.parametrize(
    ("around", "is_quoted"),
    [
        ('"It is sad. %s," she said.', True),
        ("“It is sad. %s,” she said.", True),
        ("'It's the miners' loss. %s,' she said.", True),
        ("‘%s with the miners’ she said.", True),
        ('"It is sad.\n"%s," she said.', True),
        ("'%s.\n\n'It is sad,' she said.", True),
        ('"It is sad," she said. %s. "We mourn."', False),
        ("'It is sad,' she said. %s at the miners' club.", False),
        ("They are 'rebels' to some. %s, 'in peace'.", False),
        ('"It is sad.\n\n%s.', False),
        ("In the '90s he was 6'2\" tall. %s at the miners' club.", False),
    ],
)
def test_a_quoted_yesterday_has_no_date(around, is_quoted):
    found = resolved(around % "He {died} [yesterday]", parsed=False)
    assert found == (None if is_quoted else "2020-05-05")


def test_labelled_arguments_stay_but_a_count_is_no_year():
    marked = "The rain was followed by [1910] {landslides}."
    assert dated(marked, score=None) == (None, [("time", "1910")])


def test_a_bounded_stretch_is_read_for_a_time(monkeypatch):
    read, find = [], time_expressions.find_pieces

    def counting(text, start, end):
        read.append(end - start)
        return find(text, start, end)

    monkeypatch.setattr(time_expressions, "find_pieces", counting)
    assert resolved(f"{'so on ' * 900}, held on [9 March] {'so on ' * 900}", parsed=False)
    assert 0 < max(read) < 1000


def test_without_the_articles_date_only_a_whole_date_is_given():
    times = ["[today]", "[Monday]", "[May 4]", "[May last year]", "[May 4, 2019]", "[2019]"]
    found = [resolved(time, published=None) for time in times]
    assert found == [None, None, None, None, "2019-05-04", "2019"]


WORDS = "last next this Monday May Feb 29 31 0 999 2019 year week days ago today , of 9pm ( - the"


@settings(derandomize=True, deadline=None)
@given(
    st.tuples(
        *[st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map(" ".join)] * 3
    ),
    st.dates(date(1971, 1, 1), date(2025, 1, 1)),
    st.sampled_from([None, "actual", "future"]),
    st.booleans(),
)
def test_any_words_give_a_real_date_or_none(words, published, status, parsed):
    if found := resolved("{} [{}] {}".format(*words), status, published, parsed=parsed):
        assert date.fromisoformat(f"{found}-01-01"[:10])


def test_a_bare_later_does_not_take_the_date_beside_it():
    assert resolved("The firm, founded in 2011, [later] {closed}.") is None
    assert resolved("The firm {closed} [later on Monday].") == "2020-05-04"


def test_the_time_of_an_earlier_record_is_not_the_events():
    assert dated("It was the worst {flood} there since [1998].") == (None, [])
    assert dated("It was the worst since [1998], when nine {died}.")[1] == [("time", "1998")]
