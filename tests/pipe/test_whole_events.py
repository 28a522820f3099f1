from dataclasses import replace

import numpy
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from toys import (
    DETAILS,
    EXPECTED,
    NAME,
    blank,
    details,
    example,
    fit,
    found,
    run_stories,
    stories,
    whole_stories,
)

from spacy_gtn_ed import explain
from spacy_gtn_ed._events import Mention, get_events, set_events
from spacy_gtn_ed._layers import bilstm
from spacy_gtn_ed._pipe import arguments, predicting


@pytest.fixture(scope="module")
def nlp():
    made = blank()
    return fit(made, whole_stories(made))


def story(nlp, i):
    return stories(nlp)[i].predicted


def test_it_learns_statuses_and_roles_that_nest(nlp):
    docs = run_stories(nlp)
    assert [found(doc) for doc in docs] == EXPECTED
    assert details(docs) == DETAILS
    (event,) = docs[2]._.events
    assert (event.trigger.text, event.type) == ("stepped down", "End")
    assert event.score == docs[2].spans["events"].attrs["scores"][0]
    assert all(0.4 <= argument.score <= 1 for argument in event.arguments)
    assert nlp.get_pipe(NAME).roles == ("agent", "body", "patient", "time")
    scores = nlp.evaluate(whole_stories(nlp))
    assert scores["spans_events_ac_plus_f"] == scores["spans_events_gold_ac_f"] == 1


@pytest.mark.parametrize("config", [{}, {"argument_model": None}])
def test_a_model_without_arguments_gives_none_and_no_status(config):
    made = blank(**config)
    docs = run_stories(fit(made, whole_stories(made) if config else None))
    assert details(docs) == [(None, [])] * 3
    assert [list(doc.spans) for doc in docs] == [["events"]] * 4


def test_events_survive_every_way_of_copying_a_doc(nlp):
    docs, vocab = run_stories(nlp), spacy.blank("xx").vocab
    for copies in (
        DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(vocab),
        (Doc(vocab).from_bytes(doc.to_bytes()) for doc in docs),
        (doc.copy() for doc in docs),
        nlp.pipe((eg.predicted for eg in stories(nlp)), n_process=2, batch_size=1),
    ):
        assert details(copies) == DETAILS


def test_a_saved_pipeline_gives_the_same_events(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    before, after = (run_stories(one) for one in (nlp, spacy.load(tmp_path)))
    assert [get_events(doc)[0].arguments[0].score for doc in after[:3]] == [
        doc._.events[0].arguments[0].score for doc in before[:3]
    ]
    off = blank(argument_model=None).from_disk(tmp_path)
    assert details(run_stories(off)) == [(None, [])] * 3


def test_the_view_follows_the_triggers_that_a_user_keeps(nlp):
    doc = nlp(Doc.from_docs([story(nlp, 0), story(nlp, 2)]))
    doc.spans["events"] = [span for span in doc.spans["events"] if span.label_ == "End"]
    assert details([doc]) == DETAILS[2:]
    assert doc._.events[0].score > 0.9


def test_two_detectors_share_the_view(nlp):
    both = blank(spans_key="other")
    fit(both, stories(both, "other"))
    both.add_pipe(NAME, name="second", source=nlp)
    doc = both(story(both, 0))
    assert sorted(details([doc.copy()]), key=str) == [DETAILS[0], (None, [])]


def test_a_program_keeps_its_own_extension_of_that_name(nlp):
    doc = nlp(story(nlp, 0))
    Doc.set_extension("events", default="mine")
    try:
        assert doc._.events == "mine"
        doc._.events = "changed"
        assert doc._.events == "changed"
    finally:
        Doc.remove_extension("events")
    assert details([doc]) == DETAILS[:1]
    with pytest.raises(AttributeError):
        doc[0]._.events  # noqa: B018


def test_given_triggers_get_arguments_whatever_their_type(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    given = spacy.load(tmp_path, config={f"components.{NAME}.triggers_key": "ruler"})
    doc = story(given, 0)
    with pytest.raises(ValueError, match="triggers_key"):
        given(doc)
    doc.spans["ruler"] = [Span(doc, 1, 2, "Attack"), Span(doc, 1, 2, "Unheard-Of")]
    events = given(doc)._.events
    assert [(e.type, e.score) for e in events] == [("Attack", None), ("Unheard-Of", None)]
    assert details([doc])[0] == DETAILS[0]
    assert ("Troops", "agent") in details([doc])[1][1]


def test_unlabelled_arguments_are_not_taught_as_absent():
    made = blank()
    examples = whole_stories(made) + stories(made) * 4
    assert details(run_stories(fit(made, examples))) == DETAILS


def test_only_the_labelled_path_tells_these_roles_apart():
    def roles(path):
        model = {"@architectures": "spacy-gtn-ed.PathArguments.v1", "width": 32, "path": path}
        made, examples = blank(argument_model=model), []
        for label, role in (("nsubj", "agent"), ("nsubjpass", "patient")):
            eg = example(made, "police fired", [1, 1], f"{label} ROOT", [(1, 2, "Event")])
            (event,) = get_events(eg.reference)
            set_events(eg.reference, [replace(event, arguments=(Mention(0, 6, role),))])
            examples.append(eg)
        fit(made, examples, steps=100)
        return [pairs for _, pairs in details(made(eg.predicted) for eg in examples)]

    assert roles("labelled") == [[("police", "agent")], [("police", "patient")]]
    first, second = roles("shape")
    assert first == second


def test_gold_on_other_tokens_is_moved_to_the_detectors(nlp):
    made = blank()
    examples = whole_stories(made)
    gold = Doc(made.vocab, ["Tro", "ops", "fired", "on", "crowds"], [False, True, True, True, True])
    set_events(gold, get_events(examples[0].reference))
    examples[0] = Example(examples[0].predicted, gold)
    assert details(run_stories(fit(made, examples))) == DETAILS


def test_batches_within_a_doc_change_nothing(nlp, monkeypatch):
    doc = Doc.from_docs([story(nlp, i % 4) for i in range(30)])
    whole = get_events(nlp(doc.copy()))
    for module in (bilstm, predicting):
        monkeypatch.setattr(module, "BATCH_TOKENS", 9)
    monkeypatch.setattr(arguments, "_BATCH_PAIRS", 7)
    parts = get_events(nlp(doc.copy()))
    assert len(whole) == 23 and parts == whole
    for one, other in zip(whole, parts, strict=True):
        assert (one.status, one.arguments) == (other.status, other.arguments)
        assert one.score == pytest.approx(other.score, abs=1e-5)


@pytest.mark.parametrize("read", [lambda doc: doc, lambda doc: doc.copy()])
def test_events_stay_on_their_words_when_tokens_are_merged_later(nlp, read):
    doc = next(nlp.pipe([Doc.from_docs([story(nlp, 1), story(nlp, 2)])]))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[5:8])
    doc = read(doc)
    assert [span.text for span in doc.spans["events"]] == ["fired", "stepped down today"]
    assert [event.status for event in doc._.events] == ["actual", "future"]
    assert doc._.events[0].arguments[-1].span.text == "him"


def test_edits_outlast_retokenizing_and_a_copys_view_follows_it_too(nlp):
    doc = nlp(Doc.from_docs([story(nlp, 1), story(nlp, 2)]))
    doc.spans["events"][0] = Span(doc, 2, 3, "Sack")
    doc.spans["events"].append(Span(doc, 7, 8, "Day"))
    for one in (doc, doc.copy()):
        with one.retokenize() as retokenizer:
            retokenizer.merge(one[0:2])
        assert [(e.trigger.text, e.type, e.status, bool(e.score)) for e in one._.events] == [
            ("fired", "Sack", "actual", True),
            ("stepped down", "End", "future", True),
            ("today", "Day", None, False),
        ]


def test_a_detector_that_takes_anothers_triggers_lists_them_once(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for key in ("whole", "events"):
        settings = {"spans_key": key, "triggers_key": "events"}
        second = spacy.load(tmp_path, config={"components": {NAME: settings}})
        doc = story(second, 0)
        doc.spans["events"] = [Span(doc, 1, 2, "Attack", kb_id="Q1")]
        assert details([second(doc)]) == DETAILS[:1]
        assert doc.spans["events"][0].kb_id_ == "Q1"


def test_resuming_a_trigger_model_on_whole_events_warns():
    made = fit(blank(), steps=0)
    with pytest.warns(UserWarning, match="triggers alone"):
        made.update(whole_stories(made), sgd=made.resume_training())


def test_explain_draws_the_path_to_each_argument(nlp):
    result = explain(nlp, Doc.from_docs([story(nlp, 3), story(nlp, 0)]))
    assert [(path.role, path.text, path.origin, path.steps) for path in result.arguments] == [
        ("agent", "Troops", 1, ((0, "nsubj", True),)),
        ("patient", "crowds", 1, ((2, "prep", True), (3, "pobj", True))),
    ]
    assert result._tables()[1].rows[1][-1] == "fired -prep→ on -pobj→ crowds"
    assert ">patient " in result.to_svg()


@pytest.mark.parametrize(
    ("between", "role", "score", "stays"),
    [
        ("prep", "time", 0.6, False),
        ("prep", "time", 0.95, True),
        ("prep", "place", 0.6, True),
        ("punct", "time", 0.6, True),
        ("punct cc det", "time", 0.6, True),
        ("cc" + " det" * 8, "time", 0.6, False),
    ],
)
def test_a_doubtful_second_argument_stays_only_in_a_list(between, role, score, stays):
    deps = ["pobj", *between.split(), "pobj"]
    dep = numpy.array([*map(spacy.strings.get_string_id, deps)], "uint64").view("int64")
    both = [(len(deps) - 1, len(deps), "time", 0.99), (0, 1, role, score)]
    assert arguments.without_rivals(both[::-1], dep, 0.9) == both[: 1 + stays]
    assert arguments.without_rivals(both, dep, 0) == both
