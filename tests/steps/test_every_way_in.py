"""`nlp()`, `table()` and `gtn-ed detect` are one pipeline."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import spacy_gtn_ed
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._pipe.training import assemble
from spacy_gtn_ed._steps import cutting

PUBLISHED = "6 May 2020"
ARREST = "Police arrested two men on Monday."
FILLER = "The weather stayed mild, and the shops were open as usual.\n\n"
TEXTS = {
    "plain": f"{ARREST} The arrests followed a flood in April.",
    "markup": "<h1>Rebels attack port</h1><p>Police <b>ar&shy;rested</b> two men on Monday.</p>",
    "odd characters": f"\ud83d \x00 😀\u200b {'x' * 1500} ok.\r\n\r\n{ARREST}\x1c",
    "long": f"{ARREST}\n\n{FILLER * 900}Gunmen attacked a bus on Tuesday.",
    "over spaCy's limit": f"<style>{'p{margin:0}' * 100_000}</style><p>{ARREST}</p>",
}


@pytest.fixture(scope="module")
def nlp():
    return spacy_gtn_ed.load()


def dated(nlp, text):
    doc = nlp.make_doc(text)
    doc._.published = PUBLISHED
    return doc


def told(doc):
    return [(e.trigger.start_char, e.type, e.status, e.date) for e in doc._.events]


def told_by(rows):
    return [(row["start"], row["label"], row["status"], row["date"]) for row in rows]


@pytest.mark.parametrize("name", TEXTS)
def test_every_way_in_gives_the_same_events_and_dates(nlp, cli, tmp_path, name):
    record = {"text": TEXTS[name], "day": PUBLISHED}
    doc = dated(nlp, record["text"])
    assert nlp(doc) is doc and len(doc.text) == len(record["text"])
    expected = told(doc)
    assert ("Justice:Arrest-Jail", "actual", "2020-05-04") in [event[1:] for event in expected]

    assert told_by(spacy_gtn_ed.table([record], nlp, date_field="day")) == expected
    assert told_by(spacy_gtn_ed.table([dated(nlp, record["text"])], nlp)) == expected
    assert told_by(spacy_gtn_ed.table([doc])) == expected
    (source := tmp_path / "in.jsonl").write_text(json.dumps(record))
    assert (
        told_by(json.loads(cli("detect", source, "--date-field", "day").out)["spans"]) == expected
    )


@pytest.mark.parametrize("model", [None, "en_core_web_sm"])
def test_a_pipeline_by_name_reads_through_markup(nlp, model):
    rows = spacy_gtn_ed.table([TEXTS["markup"]], model)
    assert told_by(rows) == told(nlp(TEXTS["markup"])) != []


def test_a_saved_doc_gives_the_same_events_when_it_is_read_again(cli, tmp_path):
    record = {"text": TEXTS["markup"] + "\n<p>Nobody <i>was</i>\n hurt.</p>", "day": PUBLISHED}
    (source := tmp_path / "in.jsonl").write_text(json.dumps(record))
    options = ["--date-field", "day", "--merge"]
    assert cli("detect", source, *options, "-o", tmp_path / "out.spacy").code == 0
    again = json.loads(cli("detect", tmp_path / "out.spacy", "--merge").out)
    assert again["spans"] == json.loads(cli("detect", source, *options).out)["spans"]


def test_the_steps_work_in_a_users_own_pipeline():
    own = spacy.load("en_core_web_sm")
    for name in ("gtn_event_detector", "gtn_event_dates", "gtn_merge_events"):
        own.add_pipe(name)
    doc = own(dated(own, "Police arrested Ada Orr on Monday. Ada Orr was arrested in Hull."))
    assert [(event.date, event.group) for event in doc._.events] == [("2020-05-04", 0), (None, 0)]


def test_the_date_and_the_results_survive_saving_and_processes(nlp):
    docs = [nlp.make_doc(TEXTS[name]) for name in ("plain", "markup")]
    docs[0]._.published, docs[1]._.published = date(2020, 5, 6), PUBLISHED
    docs = list(nlp.pipe(docs, n_process=2))
    saved = DocBin(store_user_data=True, docs=docs).to_bytes()
    for doc in [*docs, *DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)]:
        assert doc._.published in ("2020-05-06", PUBLISHED)
        assert told(doc) == told(nlp(dated(nlp, doc.text))) and doc._.events[0].group == 0


@pytest.mark.parametrize("value", ["05/06/2020", "soon"])
def test_an_unclear_date_is_refused(nlp, value):
    with pytest.raises(InputError, match="2020-05-06"):
        nlp.make_doc(ARREST)._.published = value


def test_threads_share_a_pipeline_with_options_of_their_own(nlp):
    def rows(min_score):
        return told_by(spacy_gtn_ed.table([TEXTS["plain"]] * 3, nlp, min_score=min_score))

    scores = [0.0, 0.999999] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows, scores)) == [rows(0.0), rows(0.999999)] * 4
    assert len(rows(0.0)) > len(rows(None)) > len(rows(0.999999))


def test_a_table_leaves_the_callers_memory_zone_open(nlp, monkeypatch):
    monkeypatch.setattr("spacy_gtn_ed._detect.running.runner.WARM_STRINGS", 0)
    with nlp.memory_zone():
        doc = nlp("Qwzx arrested Vvrk.")
        spacy_gtn_ed.table([ARREST], nlp)
        assert "Qwzx" in nlp.vocab.strings and doc[0].text == "Qwzx"


def test_the_faster_pipeline_can_be_trained_and_saved(parser, tmp_path):
    nlp = spacy_gtn_ed.load(parser="en_core_web_sm")
    assert nlp(ARREST).tensor == pytest.approx(parser(ARREST).tensor, abs=1e-3)
    assert told(pickle.loads(pickle.dumps(nlp))(ARREST)) == told(nlp(ARREST))
    example = Example.from_dict(nlp.make_doc(ARREST), {"tags": ["NN"] * 7})
    with nlp.select_pipes(enable=["tok2vec", "tagger"]):
        optimizer = nlp.resume_training()
        losses = [nlp.update([example], sgd=optimizer)["tagger"] for _ in range(10)]
    assert losses[-1] < losses[0]
    nlp.to_disk(tmp_path)
    again = spacy.load(tmp_path)
    assert again(ARREST).tensor == pytest.approx(nlp(ARREST).tensor, abs=1e-3)
    assert (again.meta["name"], again.meta["author"]) == ("gtn_events", "")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("One two three.\n\nFour. Five six seven", "One two three.\n\n"),
        ('One two "three." Four\nfive six seven', 'One two "three." '),
        ("One two three four\nfive six seven", "One two three four\n"),
    ],
)
def test_a_piece_ends_with_a_paragraph_or_else_a_sentence(nlp, monkeypatch, text, first):
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 26)
    doc = nlp.make_doc(text)
    assert doc[: cutting.cuts(doc)[1]].text_with_ws == first


def test_a_long_doc_keeps_what_merges_its_tokens(monkeypatch):
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 30)
    own = spacy.blank("en")
    for name in ("gtn_cut_text", "entity_ruler", "merge_entities", "gtn_join_text"):
        own.add_pipe(name)
    own.get_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    doc = own(Doc(own.vocab, ["We", "saw", "New", "York", "."] * 5, user_data={"id": 7}))
    assert [token.text for token in doc if token.ent_type_] == ["New York"] * 5
    assert doc.user_data == {"id": 7}


def test_cutting_after_the_encoder_is_refused(monkeypatch):
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 30)
    own = spacy.load("en_core_web_sm")
    own.add_pipe("gtn_cut_text", before="parser")
    own.add_pipe("gtn_join_text")
    with pytest.raises(InputError, match="before tok2vec"):
        own(ARREST * 3)


def test_a_detector_trained_behind_load_comes_before_the_later_steps(nlp):
    trained = spacy.blank("en")
    trained.add_pipe("gtn_event_detector")
    trained.meta["performance"] = {}
    assert assemble(spacy_gtn_ed.load(), trained).pipe_names == nlp.pipe_names


def test_a_users_headline_leaves_the_cleaning_on(nlp):
    doc = nlp.make_doc(f"It was a raid.\n\n<b>{ARREST}</b>")
    doc.spans["parts"] = [spacy.tokens.Span(doc, 0, 5, "headline")]
    assert [part.text for part in nlp(doc).spans["parts"]] == ["It was a raid."]
    assert [one.span.text for one in doc._.events[-1].arguments] == ["Police", "two men", "Monday"]


def test_explain_reads_a_restored_doc_as_the_detector_did(nlp):
    doc = nlp(TEXTS["markup"])
    scores = [event.score for event in spacy_gtn_ed.explain(nlp, doc).events]
    assert scores == pytest.approx([event.score for event in doc._.events], abs=1e-4)
