"""`gtn-ed evaluate` on arguments and status."""

import json
import re
from dataclasses import replace

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from toys import NAME, blank, fit

from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._scoring.predicting import find_events

HOSTILE = '"><img src=x>[/bold]'
OUTPUTS = "--json", "s.json", "--html", "p.html"
TEXT = "Troops fired on crowds"
TROOPS, CROWDS = Mention(0, 6, "agent"), Mention(16, 22, "target")
FIRED = EventMention(7, 12, "Attack", status="actual", arguments=(TROOPS, CROWDS))
ANSWERS = {
    "right": FIRED,
    "wrong": replace(FIRED, status=HOSTILE, arguments=(TROOPS, replace(CROWDS, label=HOSTILE))),
    "bare": EventMention(7, 12, "Attack"),
}


@Language.factory("fixed_answer")
def fixed_answer(nlp, name, answer: str):
    return lambda doc: set_events(doc, [ANSWERS[answer]]) or doc


def story(vocab, event, text=TEXT):
    doc = Doc(vocab, text.split(), heads=[1, 1, 1, 2], deps=["nsubj", "ROOT", "prep", "pobj"])
    set_events(doc, [event] if event else [])
    return doc


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Evaluate on a corpus of the given events. Return the table, the JSON and the page."""
    monkeypatch.chdir(tmp_path)
    for answer in ANSWERS:
        nlp = spacy.blank("xx")
        nlp.add_pipe("fixed_answer", config={"answer": answer})
        nlp.to_disk(answer)

    def evaluate(pipeline, events, *options):
        DocBin(docs=[story(nlp.vocab, event) for event in events]).to_disk("c.spacy")
        result = cli("evaluate", pipeline, "c.spacy", *OUTPUTS, *options)
        assert result.code == 0, result.err
        report, page = ((tmp_path / name).read_text("utf-8") for name in OUTPUTS[1::2])
        return re.sub(" +", " ", result.out), json.loads(report), page

    return evaluate


def kinds(page):
    return re.findall('<li data-kind="(.*?)"', page)


def test_table_json_and_page(run):
    out, report, page = run("wrong", [FIRED, ANSWERS["bare"]])
    assert "\nAI 100.0 100.0 100.0 " in out and "\nAC+ 50.0 50.0 50.0 " in out
    assert f"AC: {HOSTILE} 0.0" in out and "Status (macro) 0.0" in out
    assert "the arguments of 1 of 2 events (unlabelled)" in out
    assert report["labelled"] == {"arguments": 1, "statuses": 1}
    assert report["gold_triggers"] is None
    assert kinds(page) == ["role:type", "status:type"]
    assert '<mark class="trigger">fired</mark> on <mark class="gold predicted">crowds' in page
    assert "<img" not in page and "&#34;&gt;&lt;img src=x&gt;" in page


def test_comparing(run):
    out, report, page = run("wrong", [FIRED], "--compare", "right")
    assert "End to end: AC +50.0" in out
    assert report["detail_difference"]["end_to_end"]["status"]["f"] == 1
    assert kinds(page) == ["role:second", "status:second"]


def test_comparing_with_a_pipeline_of_triggers_alone(run):
    out, report, page = run("bare", [FIRED], "--compare", "wrong")
    assert "Not scored: arguments for bare" in out
    assert report["end_to_end"] is report["detail_difference"]["end_to_end"] is None
    assert report["compared"]["end_to_end"]["ac"]["f"] == 0.5
    assert not kinds(page)


def test_a_corpus_of_triggers_alone(run):
    out, report, page = run("wrong", [ANSWERS["bare"]])
    assert report["end_to_end"] is None and "AC" not in out and "Not scored" not in out
    assert "makes no errors" in page


@pytest.fixture(scope="module")
def trained():
    nlp = blank()
    return fit(nlp, [Example(story(nlp.vocab, None), story(nlp.vocab, FIRED))], steps=30)


def test_gold_triggers_are_given_to_a_detector_that_finds_none(run, trained):
    trained.to_disk("trained")
    config = spacy.util.load_config("trained/config.cfg")
    config["components"][NAME]["threshold"] = 1.0
    config.to_disk("trained/config.cfg")
    out, report, _ = run("trained", [FIRED, None, FIRED], "--corpus-parse")
    assert report["classification"]["predicted"] == report["end_to_end"]["ac"]["f"] == 0
    assert report["gold_triggers"]["ac_plus"]["correct"] == 4
    assert report["gold_triggers"]["ac_plus"]["f"] == report["gold_triggers"]["status"]["f"] == 1
    assert "With gold triggers" in out


@Language.component("first_word_is_the_root")
def first_word_is_the_root(doc):
    for token in doc:
        token.head, token.dep_ = doc[0], "dep"
    return doc


def test_gold_triggers_keep_their_offsets_and_documents_across_batches(trained):
    nlp = spacy.blank("xx")
    nlp.add_pipe("first_word_is_the_root")
    detector = nlp.add_pipe(NAME, source=trained)
    nlp.batch_size = 2
    gold = []
    for count in range(5):  # The pipeline reads "misfired" as one token.
        doc = Doc(nlp.vocab, ["a"] * count + ["mis", "fired"], [True] * count + [False] * 2)
        set_events(doc, [EventMention(2 * count + 3, 2 * count + 8, "New", status="actual")])
        gold.append(doc)
    given = find_events(nlp, "", gold, "raw_text").gold_triggers
    assert given == [get_events(doc) for doc in gold]
    assert detector.cfg["triggers_key"] is None
