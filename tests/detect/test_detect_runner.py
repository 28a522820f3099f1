from itertools import count, islice
from threading import Event
from unittest.mock import patch

import pytest
import spacy
from detect_helpers import rule_based
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.vocab import Vocab
from toys import stories

import spacy_gtn_ed
from spacy_gtn_ed._detect.records import InputRecord, Wanted
from spacy_gtn_ed._detect.running import runner as runner_module
from spacy_gtn_ed._detect.running.batching import BATCH_CHARACTERS, batches, with_pauses
from spacy_gtn_ed._detect.running.planning import plan_steps, run_steps
from spacy_gtn_ed._detect.running.runner import Runner
from spacy_gtn_ed._detect.running.skipping import already_done, needed_steps
from spacy_gtn_ed._events import EventMention, Mention, set_events
from spacy_gtn_ed._steps import cutting

TEXTS = [
    "The board  fired its chief\n\nafter troops fired on the crowd.\tTwo died in Paris.",
    " \n",
    "",
    "She was arrested on Monday,\r\n   and met her lawyer. 😀 The trial opens in May.\n",
]
WORDS = st.lists(st.sampled_from(["fired", "met", "😀", "é", "ok.", "\n\n", "\r\n", " "]))


@Language.component("mystery")
def mystery(doc):
    return doc


@Language.component("self_reference")
def self_reference(doc):
    """Each "met" is its own argument, wherever the text is cut. "fired" has none."""
    events = []
    for token in doc:
        place = token.idx, token.idx + len(token)
        if token.text in ("met", "fired"):
            roles = (Mention(*place, "self", 0.123456),) if token.text == "met" else ()
            events.append(EventMention(*place, "X", 0.5, status="denied", arguments=roles))
    set_events(doc, events)
    return doc


@pytest.fixture(scope="module")
def whole():
    return spacy_gtn_ed.load(config={"threshold": 0.001})


@pytest.fixture(scope="module")
def cutting_runners():
    nlp = spacy.blank("en")
    nlp.add_pipe("self_reference")
    return [Runner(nlp, Wanted()), Runner(nlp, Wanted(), keep_docs=True)]


def needed(nlp, doc=None):
    """The steps of a run that asks for no places or names, which would need entities."""
    steps = [s for s in plan_steps(nlp, {}) if s.factory not in ("gtn_places", "gtn_event_names")]
    return needed_steps(steps, already_done(doc), annotate_all=False)


def records(texts):
    return (InputRecord({"id": i, "text": text}, "") for i, text in enumerate(texts))


def find(runner, inputs):
    return [result for batch in runner.run(inputs) for result in batch]


def assert_same(result, doc):
    group = doc.spans["events"]
    expected = [(span.start_char, span.end_char, span.label_) for span in group]
    assert [(event.start, event.end, event.label) for event in result.events] == expected
    scores = [event.score for event in result.events]
    assert scores == pytest.approx(list(group.attrs["scores"]), abs=2e-4)


def test_a_pipeline_that_forgets_words_finds_what_the_whole_one_does(whole, monkeypatch):
    monkeypatch.setattr(runner_module, "WARM_STRINGS", 0)
    runner = Runner(spacy_gtn_ed.load(), Wanted(min_score=0.001), is_private=True)
    results = find(runner, records(TEXTS)) + [find(runner, records([t]))[0] for t in TEXTS]
    assert any(result.events for result in results)
    for result in results:
        expected = whole(result.record.text)
        assert_same(result, expected)


def test_skipping_and_speeding_up_leave_the_tags_and_the_parse_as_they_were(parser):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("gtn_event_detector")
    steps = {step.factory: step for step in needed(nlp)}
    assert {*nlp.pipe_names} - {*steps} == {"lemmatizer", "ner"}
    assert not steps["attribute_ruler"].component(nlp(TEXTS[0], disable=nlp.pipe_names[2:]))[0].pos
    attrs = ["TAG", "DEP", "HEAD", "SENT_START"]
    for doc in run_steps([*steps.values()], map(nlp.make_doc, TEXTS), 4):
        assert (doc.to_array(attrs) == parser(doc.text).to_array(attrs)).all()


@pytest.mark.parametrize(
    ("features", "extra", "off"),
    [
        (["tag"], None, {"lemmatizer", "ner"}),
        (["entity"], None, {"lemmatizer"}),
        (["lemma", "entity"], None, set()),
        (["tag"], "mystery", set()),
    ],
)
def test_only_what_cannot_matter_is_skipped(features, extra, off):
    nlp = spacy.load("en_core_web_sm")
    if extra:
        nlp.add_pipe(extra)
    encoder = {"features": features, "vectors": None, "table_rows": None, "table_width": None}
    detector = nlp.add_pipe("gtn_event_detector", config={"model": {"encoder": encoder}})
    detector.initialize(lambda: stories(nlp))
    assert {*nlp.pipe_names} - {step.factory for step in needed(nlp)} == off


def test_a_saved_parse_is_used_and_not_made_again(whole, parser):
    saved = parser(TEXTS[0])
    for token in saved:
        token.dep_ = "ROOT" if token.dep_ == "ROOT" else "dep"
    assert all(step.factory.startswith("gtn_") for step in needed(whole, saved))
    inputs = [
        InputRecord({"text": TEXTS[0]}, "", doc) for doc in (saved, parser.make_doc(TEXTS[0]))
    ]
    kept, parsed = find(Runner(whole, Wanted(), keep_docs=True), inputs)
    assert {token.dep_ for token in next(kept.docbin.get_docs(Vocab()))} == {"ROOT", "dep"}
    assert_same(parsed, whole(TEXTS[0]))


def test_options_reach_the_detector_that_gives_another_its_triggers():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("gtn_event_detector", "first", config={"spans_key": "found"})
    nlp.add_pipe("gtn_event_detector", "second", config={"triggers_key": "found"})
    [result] = find(Runner(nlp, Wanted(min_score=0)), records(TEXTS[:1]))
    assert min(event.score for event in result.events) < 0.1
    assert "first" in nlp.pipe_names


@pytest.mark.parametrize("key", ["events", "given"])
@pytest.mark.parametrize("by_rule", [False, True])
def test_triggers_come_from_a_ruler_or_else_the_saved_doc(parser, key, by_rule):
    nlp = spacy.blank("en")
    if by_rule:
        ruler = nlp.add_pipe("span_ruler", config={"spans_key": key, "overwrite": False})
        ruler.add_patterns([{"label": "Rule", "pattern": "chief"}])
    nlp.add_pipe("gtn_event_detector", config={"triggers_key": key})
    saved = parser(TEXTS[0])
    set_events(saved, [EventMention(4, 9, "Saved")], key)
    runner = Runner(nlp, Wanted(("Rule",) if by_rule else ()))
    [result] = find(runner, [InputRecord({"text": saved.text}, "", saved)])
    assert [span["text"] for span in result.spans()] == ["chief" if by_rule else "board"]


def test_a_doc_joined_from_pieces_keeps_its_scores(whole, monkeypatch):
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 100)
    text = "\n\n".join([TEXTS[0]] * 3)
    [result] = find(Runner(whole, Wanted(), keep_docs=True), records([text]))
    [doc] = result.docbin.get_docs(Vocab())
    assert doc.text == text and result.events[-1].start > 100
    assert_same(result, doc)


@pytest.mark.parametrize("keep_docs", [False, True])
def test_the_vocabulary_stops_growing(monkeypatch, keep_docs):
    monkeypatch.setattr(runner_module, "WARM_STRINGS", 100)
    nlp = rule_based()
    texts = (f"Word{i} fired {'x' * 500}." for i in count())
    sizes = []
    runner = Runner(nlp, Wanted(), keep_docs=keep_docs, is_private=True)
    for batch in islice(runner.run(records(texts)), 4):
        sizes.append(len(nlp.vocab.strings))
        assert next(batch[-1].spans())["sentence"] == batch[-1].record.text
        if keep_docs:
            assert next(batch[-1].docbin.get_docs(Vocab())).text == batch[-1].record.text
    assert len(set(sizes)) == 1


@settings(derandomize=True, deadline=None, max_examples=50)
@given(WORDS)
def test_offsets_hold_in_a_text_that_is_read_in_pieces(cutting_runners, words):
    text = " ".join(words)
    for runner in cutting_runners:
        with patch.object(cutting, "PIECE_CHARACTERS", 24):
            [result] = find(runner, records([text]))
        expected = [word for word in words if word in ("fired", "met")]
        assert [text[event.start : event.end] for event in result.events] == expected
        assert "".join(stretch for stretch, _ in result.stretches()) == result.visible
        for span in result.spans():
            own = {"role": "self", "score": 0.1235, "name": None}
            own |= {k: span[k] for k in ("start", "end", "text")}
            assert span["arguments"] == ([own] if span["text"] == "met" else [])
            assert span["status"] == "denied"


def test_batches_are_bounded_by_characters_even_for_empty_texts():
    third = "x" * (BATCH_CHARACTERS // 3 + 1)
    assert [len(batch) for batch in batches(records([third] * 5))] == [2, 2, 1]
    assert len(next(batches(records("" for _ in count())))) < BATCH_CHARACTERS


def test_a_pause_in_a_stream_ends_the_batch():
    answered = Event()

    def slow():
        yield "first"
        assert answered.wait(30)
        yield "second"

    stream = batches(with_pauses(records(slow())))
    assert [record.text for record in next(stream)] == ["first"]
    answered.set()
    assert [record.text for batch in stream for record in batch] == ["second"]
