import json
from datetime import date
from zipfile import ZipFile

import pytest
from toys import NAME, blank, fit, stories

from benchmarks import dates, meantime, product_tables, reference, shipped
from spacy_gtn_ed._events import EventMention, Mention

DIE = "Life:Die"


def span(start, label, status="actual", arguments=(), **more):
    place = {"start": start, "end": start + 3}
    return place | {"label": label, "status": status, "arguments": arguments} | more


def test_what_is_disputed_is_neither_a_miss_nor_a_false_alarm(tmp_path):
    arguments = [
        {"role": "patient", "start": 10, "end": 30},
        {"role": "place", "start": 40, "end": 50},
        {"role": "time", "start": 60, "end": 70},
        {"role": "agent", "start": 70, "end": 75, "disputed": True},
        {"role": "agent", "start": 80, "end": 85, "disputed": True},
    ]
    spans = [span(0, DIE, "negated", arguments), span(4, "Disaster:Natural"), span(8, DIE, None)]
    spans += [span(12, DIE, disputed=True), span(16, DIE, disputed=True)]
    (path := tmp_path / "gold.jsonl").write_text(json.dumps({"text": "", "spans": spans}) + "\n")
    found = (
        Mention(28, 30, "patient"),  # The same last word.
        Mention(10, 30, "patient"),  # A second answer to it.
        Mention(40, 45, "place"),  # Half of the characters.
        Mention(60, 64, "time"),  # Less than half.
        Mention(70, 75, "agent"),
    )
    events = [EventMention(0, 3, DIE, 1.0, status="future", arguments=found)]
    events += (EventMention(i, i + 3, DIE, 1.0, status="future") for i in (8, 12, 20))
    scores = reference.whole_events([events], reference.read(path))

    def measures(name):
        return [scores[name]["p"], scores[name]["r"]]

    assert measures("all") == pytest.approx([2 / 3, 2 / 3], abs=1e-5)
    assert measures("ace") == pytest.approx([2 / 3, 1], abs=1e-5)
    assert measures("arguments") == pytest.approx([2 / 4, 2 / 3], abs=1e-5)
    assert measures("not_actual") == [1, 1]
    assert scores["calibration_error"] == 0.3333
    shown = product_tables.shipped_tables({"one": {"news": scores}, "other": {}})
    assert "| Arguments of the events found | 50.0/66.7/57.1 |  |" in shown["shipped"]
    assert "| Life:Die | 2 | 66.7/100.0/80.0 |  |" in shown["shipped-types"]


def test_another_case_keeps_the_offsets():
    text = "they don't 'strike' at Großmarkt"
    assert reference.in_capitals(text) == "THEY DON'T 'STRIKE' AT GROSMARKT"
    assert reference.in_title_case(text) == "They Don't 'Strike' At Großmarkt"


def test_one_pass_gives_the_triggers_of_a_higher_threshold():
    nlp = fit(blank(), steps=3)
    detector, docs = nlp.get_pipe(NAME), [example.predicted for example in stories(nlp)]
    detector.cfg["threshold"] = 0.001
    low = detector.predict(docs)
    scores = sorted(event.score for events in low for event in events)
    middle = detector.cfg["threshold"] = (scores[0] + scores[-1]) / 2
    assert shipped.above(low, middle, 0.5) == detector.predict(docs) != low


def test_meantime_is_read_as_typed_with_its_dates(tmp_path):
    lines = ["Mill sold", "May 6 , 2020", "`` Bo 's mill will close on Friday . ''"]
    words = [(i, word) for i, line in enumerate(lines) for word in line.split()]
    tokens = (f'<token t_id="{n}" sentence="{i}">{w}</token>' for n, (i, w) in enumerate(words))
    article = f"""<Document doc_id="1">{"".join(tokens)}
        <EVENT_MENTION m_id="a" time="FUTURE"><token_anchor t_id="11"/></EVENT_MENTION>
        <TIMEX3 m_id="b" value="2020-05-08"><token_anchor t_id="13"/></TIMEX3>
        <TLINK><source m_id="a"/><target m_id="b"/></TLINK></Document>"""
    with ZipFile(path := tmp_path / "meantime.zip", "w") as archive:
        archive.writestr("all/intra-doc_annotation/1.xml", article)
    _, (text, _, published, [event], [(time, linked)], _) = meantime.read(path)
    assert (text, published) == ('"Bo\'s mill will close on Friday."', date(2020, 5, 6))
    assert [text[mark.start : mark.end] for mark in (event, time)] == ["close", "Friday"]
    assert meantime.status_of(linked) == "future"
    values = ["2020-05-08T10:00", "2020-W19", "2020-W18", "2020-Q2", "P2Y", "PRESENT_REF"]
    assert [*map(dates.as_date, values)] == ["2020-05-08", "2020-05", "2020", "2020", None, None]
