"""What each format saved still opens, whole. The saved files must never be made again."""

import json
from pathlib import Path

import pytest
import spacy
from toys import DETAILS, EXPECTED, confidences, details, found, run_stories

import spacy_gtn_ed
from spacy_gtn_ed._corpus.examples import create_reader
from spacy_gtn_ed._corpus.store import Origin, get_origin, read_docs, read_gold
from spacy_gtn_ed._events import get_events

HERE = Path(__file__).parent
TAUGHT = [("future", [("Kilns", "patient")])]


@pytest.mark.parametrize("name", ["model1", "model2", "transformer"])
def test_a_pipeline_in_format_1_gives_the_same_results(name):
    docs = run_stories(spacy.load(HERE / "pipeline-1" / name))
    expected = json.loads((HERE / "pipeline-1" / "confidences.json").read_bytes())[name]
    assert [found(doc) for doc in docs] == EXPECTED
    assert confidences(docs) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "more"),
    [("pipeline-2/whole", []), ("pipeline-3/taught", TAUGHT), ("pipeline-4/taught", TAUGHT)],
)
def test_a_later_pipeline_gives_the_same_whole_events(name, more):
    docs = run_stories(spacy.load(HERE / name))
    expected = json.loads((HERE / name).with_name("confidences.json").read_bytes())
    assert details(docs) == DETAILS + more
    scores = [one.score for doc in docs for e in doc._.events for one in (e, *e.arguments)]
    assert scores == pytest.approx(expected, abs=1e-5)


def test_a_corpus_in_format_1_keeps_its_triggers_parse_and_origin():
    first, second = create_reader(str(HERE / "corpus-1.spacy"))(spacy.blank("en"))
    assert first.text == "Troops fired on the café. The minister stepped down."
    assert found(first.reference) == [(1, 2, "Attack"), (8, 10, "End")]
    assert found(second.reference) == []
    assert [token.dep_ for token in second.predicted] == ["nsubj", "ROOT", "acomp", "punct"]
    origins = map(get_origin, read_docs(HERE / "corpus-1.spacy", first.reference.vocab))
    assert list(origins) == [Origin(name, "en_core_web_sm", "3.8.0", "en") for name in "ab"]


def test_a_corpus_in_format_1_has_no_labelled_arguments_or_statuses():
    events = [event for doc in read_gold(HERE / "corpus-1.spacy") for event in get_events(doc)]
    assert [(event.status, event.arguments) for event in events] == [(None, None)] * 2


@pytest.mark.parametrize("name", ["corpus-2.spacy", "corpus-3.spacy"])
def test_a_later_corpus_keeps_its_arguments_and_statuses(name):
    first, second = create_reader(str(HERE / name))(spacy.blank("en"))
    assert first.text == "Troops fired on the café. Talks may stop the raids."
    assert [
        (e.start, e.label, e.status, [(first.text[a.start : a.end], a.label) for a in e.arguments])
        for e in get_events(first.reference)
    ] == [
        (7, "Attack", "actual", [("Troops", "agent"), ("the café", "patient")]),
        (36, "End", "uncertain", [("Talks", "agent"), ("raids", "patient")]),
        (45, "Attack", "actual", []),
    ]
    assert get_events(second.reference) == []
    origins = map(get_origin, read_gold(HERE / name))
    assert list(origins) == [Origin(name, "en_core_web_sm", "3.8.0", "en") for name in "ab"]


def test_docs_whose_details_are_tuples_keep_their_scores_and_arguments():
    (doc,) = read_docs(HERE / "detected-0.3.0.spacy", spacy.blank("en").vocab)
    doc.spans["events"] = list(doc.spans["events"])  # The scores now come from the details alone.
    assert details([doc]) == [
        ("actual", [("Police", "agent"), ("two men", "patient"), ("4 May 2020", "time")])
    ]
    assert all(0.5 < one.score <= 1 for e in doc._.events for one in (e, *e.arguments))
    assert spacy_gtn_ed.table([doc])[0]["date"] == "2020-05-04"
