import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_gtn_ed._detect.records import InputRecord, Wanted
from spacy_gtn_ed._detect.running.runner import Runner
from spacy_gtn_ed._detect.writing.rows import NEWS_ROLES, Table
from spacy_gtn_ed._events import EventMention, Mention, set_events
from spacy_gtn_ed._steps.incidents import grouping

ROLES = {"a": "agent", "p": "patient", "l": "place", "t": "time", "r": "reason"}
MARK = re.compile(r"\[(\w+) ([^]]+)]|\|")
NLP = spacy.blank("en")
NLP.add_pipe("gtn_event_dates")


def result_of(marked):
    """A bar ends a mention. Marks hold a role's letter, or the status for the trigger."""
    text, events, arguments, position, start = "", [], [], 0, 0
    for mark in MARK.finditer(marked := f"{marked}|"):
        text, position = text + marked[position : mark.start()], mark.end()
        if mark[1] is None:
            details = {"sentence": (start, len(text)), "arguments": tuple(arguments)}
            events[-1] = EventMention(*events[-1][:2], "Type", 0.5, status=events[-1][2], **details)
            arguments, start = [], len(text)
            continue
        place = len(text), len(text := text + mark[2])
        if mark[1] in ROLES:
            arguments.append(Mention(*place, ROLES[mark[1]]))
        else:
            events.append((*place, "actual" if mark[1] == "e" else mark[1]))
    doc = Doc(NLP.vocab, re.findall(r"\w+|\W", text), [False] * len(re.findall(r"\w+|\W", text)))
    starts = {event.sentence[0] for event in events}
    for token in doc:
        token.is_sent_start = token.idx in starts
    set_events(doc, events)
    doc._.published = "2020-05-06"
    [[result]] = Runner(NLP, Wanted(merge=True)).run(
        [InputRecord({"id": 1, "text": text}, "", doc)]
    )
    return result


def merged(marked):
    return [row.cells for row in Table(NEWS_ROLES, merge=True).rows(result_of(marked))]


def test_a_row_takes_the_best_of_its_mentions():
    (row,) = merged(
        "[p Mayor] [e held] in [l Leeds]\n\n|"
        "[a Police] [e arrested] [p him] [t in May] for [r fraud]. |"
        "They [e detained] [p Mayor Tom Orr] on [t Monday]. |The [e arrest] was calm."
    )
    cells = [row[name] for name in ("agent", "patient", "place", "time", "date", "reason")]
    assert cells == ["Police", "Mayor Tom Orr", "Leeds", "Monday", "2020-05-04", "fraud"]
    assert (row["text"], row["mentions"]) == ("arrested", 4)
    assert row["offsets"] == [[6, 10], [28, 36], [64, 72], [102, 108]]


def test_a_roles_cell_has_no_markup():
    (row,) = merged("[p Two <i>young</i> men] were [e held] in [l Trinidad &amp; To\xadbago].")
    assert (row["patient"], row["place"]) == ("Two young men", "Trinidad & Tobago")


@pytest.mark.parametrize(
    ("first", "count"), [("{}\n\n", 1), ("<h1>{}</h1>", 1), ("{}.\n", 2), ("<p>{}.</p>\n", 2)]
)
def test_a_headline_is_told_through_markup(first, count):
    marked = first.format("[p Clerk] [e held]") + "|Police [e arrested] [p Ada Orr]."
    assert len(merged(marked)) == count


def test_a_name_comes_before_a_longer_description():
    (row,) = merged("[p Tall young bank clerk] [e held]\n|Police [e held] [p Orr].")
    assert row["patient"] == "Orr"


@pytest.mark.parametrize("toll", ["17 people", "dozens", "fifty riders"])
def test_a_toll_comes_before_a_name(toll):
    (row,) = merged(f"[p Coach Crash Victims] [e Die]\n|In all, [p {toll}] [e died].")
    assert row["patient"] == toll


@pytest.mark.parametrize(
    "marked",
    [
        "[p Two men] [e held]\n|Police [e held] [p Ada Orr] and [p Tom Lee].",
        "[a Police] [e hold] [p nurse]\n|[a Detectives] [e held] a [p nurse].",
        "A [p 9-year-old boy] [e died]. |The [p boy], 9, [e died] at [l home].",
        "[p Ada Orr] [e died]. |[p Ms Orr] [e died] at [l home].",
        "[p US Senator Orr] [e dies]\n|[p United States Senator Orr] [e died] in [l Ohio].",
        "[p Orr] [e died] in the [l U.K.]. |[p Orr] [e died] in the [l United Kingdom].",
        "[p Eleven] were [e hurt]. |[p At least 11 riders] were [e injured].",
        "[p Orr] [e died] [t yesterday]. |[p She] [e died] on [t Tuesday].",
        "[a Officers] [e held] [p Orr]. |[a Detectives] [e questioned] [p Orr].",
        "[a Acme Ltd] [e paid] for [r fraud]. |The [a firm] [e settled] for [r fraud].",
        "A [p bus] [e crashed]. |The [e accident] was on [t Monday].",
    ],
)
def test_one_event(marked):
    assert [row["mentions"] for row in merged(marked)] == [2]


@pytest.mark.parametrize(
    "marked",
    [
        "[p Orr] was [e held] in [l Leeds]. |[p Orr] was [e held] in [l York].",
        "[p Orr] [e held] in [l Sudan]\n|[p Orr] was [e held] in [l South Sudan].",
        "[p Orr] was [e held] on [t Monday]. |[p Orr] was [e held] on [t Tuesday].",
        "[p Orr] was [e held] at [t 9 am Monday]. |[p Orr] was [e held] at [t 3 pm Monday].",
        "[p Orr] was [e held]. |[p Orr] will be [future held].",
        "[a Police] [e held] a [p man] in [l Leeds]. |[a Police] [e held] a [p woman].",
        "[p Two men] [e held]\n|Police [e held] [p three men].",
        "[p Ada Orr] [e held]\n|[p Lee] was [e held], said a friend of Lee.",
        "[p Ada Orr] [e died]. |[p Orr's son] [e died].",
        "[p Ada Orr] [e died]. |The [p driver] [e died].",
        "A [p man] [e died]. |[p Another man] [e died].",
        "There was a [e blast]. |Then came a second [e blast].",
        "A [e quake] hit [l Peru]. |A [e landslide] hit [l Peru].",
        "[a Orr] gave an [e interview]. |[a Orr] lost a [e debate].",
        "[p 900] [e died]. |One [e died] in [l Peru].",
        f"A [p bus] [e crashed]. {'Rain fell. ' * 50}|The [e blast] was loud.",
        "[p Mr Lee] [e died] in [l Hull]. |[p Ms Lee] [e died] in [l Hull].",
        "[p She] was [e held]. |[p He] was [e held].",
        "The [p mayor] [e quit]. |The [p deputy mayor] [e quit].",
        "A [e storm] hit [l Samoa]. |A [e storm] hit [l American Samoa].",
        "A [e storm] hit [p Cyprus]. |A [e storm] hit [p Northern Cyprus].",
        "A [p woman], 31, was [e held]. |A [p 52-year-old woman] was [e held].",
        "[p Six people] were [e held] for [r fraud]. |[p Six people] were [e held] for [r arson].",
        "[p Nurse] [e killed] in [l Peru]\n|A [p driver] was [e killed].",
        "[p Young Nurse] [e Dies]\n|[p Her uncle] [e died] long ago.",
        "[p Two nurses] [e held]\n|[a Police] [e held] [p two drivers].",
        "[a Rebels] [e attack]\n|[a Wolves] [e attacked] [p a farm].",
        "[p Third Miner] [e Dies]\n|[p Two miners] [e died] in May.",
        "[p Miner] [e dies]\n|[p Forty workers] [e died] in May.",
        "[p Dozens] [e hurt]\n|[p Ada Orr] was [e hurt].",
        "[generic Murder] is a crime. |[generic Murder] is rare.",
    ],
)
def test_two_events(marked):
    assert len(merged(marked)) == 2


def test_a_mention_that_fits_two_events_joins_neither_and_links_none():
    both = "[p Orr] was [e held] in [l Leeds]. |[p Orr] was [e held] in [l York]. |"
    assert len(merged(both + "[p Orr] was [e held].")) == 3
    chain = "[p Orr] was [e held]. |[p Ada Orr] was [e held]. |[p Tom Orr] was [e held]."
    assert [row["patient"] for row in merged(chain)] == ["Ada Orr", "Tom Orr"]


def test_the_work_on_a_mention_is_bounded(monkeypatch):
    calls = []
    monkeypatch.setattr(grouping, "_links", lambda *pair: calls.append(pair) or [])
    assert len(merged("|".join(f"[p {i} men] [e died]. " for i in range(200)))) == 200
    assert 0 < len(calls) <= 200 * (grouping.MAX_CANDIDATES + 1)


MENTIONS = st.builds(
    "{} [{} held] {} {}. ".format,
    st.sampled_from(["", "[p he]", "[p Orr]", "[p Ada Orr]", "[p 😀 two men]", "[p ,]"]),
    st.sampled_from(["e", "future"]),
    st.sampled_from(["", "in [l Leeds]", "in [l York]"]),
    st.sampled_from(["", "on [t Monday]", "on [t Tuesday]"]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(MENTIONS, min_size=1, max_size=8))
def test_each_mention_is_in_one_row_that_agrees_with_it(mentions):
    result = result_of("|".join(mentions))
    single = {row.cells["start"]: row.cells for row in Table(NEWS_ROLES).rows(result)}
    for row in merged("|".join(mentions)):
        assert [row["start"], row["end"]] in row["offsets"]
        for start, end in row["offsets"]:
            assert result.record.text[start:end] == "held"
            alone = single.pop(start)
            assert all(alone[name] in (None, row[name]) for name in ("status", "place", "date"))
    assert not single
