import numpy
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from thinc.api import Adam
from toys import (
    EXPECTED,
    MODEL_2,
    NAME,
    blank,
    confidences,
    example,
    fit,
    found,
    run_stories,
    stories,
)

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._layers.shim import shim_of

CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}
MODELS = {
    "default": {},
    "model-2": MODEL_2,
    "sentence-attention": MODEL_2 | {"attention": "sentence"},
    "no-graph": {"depth": 0},
    "spacy-encoder": {"encoder": CNN},
}


@pytest.fixture(scope="module", params=MODELS)
def trained(request):
    return fit(blank(model=MODELS[request.param]))


def test_it_learns_typed_triggers_of_several_tokens(trained):
    docs = run_stories(trained)
    assert [found(doc) for doc in docs] == EXPECTED
    assert len(confidences(docs)) == 3
    assert all(0.5 < score <= 1 for score in confidences(docs))
    assert trained.get_pipe(NAME).labels == ("Attack", "End")


def test_it_reloads_from_disk_and_bytes_and_trains_on(trained, tmp_path):
    trained.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    for nlp in (spacy.load(tmp_path), from_bytes):
        assert confidences(run_stories(nlp)) == confidences(run_stories(trained))
        nlp.update(stories(nlp), sgd=Adam(0.001))
        assert [found(doc) for doc in run_stories(nlp)] == EXPECTED


def test_odd_docs_work_alone_and_in_a_batch(trained):
    def odd():
        vocab = trained.vocab
        return [
            Doc(vocab),
            Doc(vocab, [" \n"], [False]),
            Doc(vocab, ["fired"]),
            Doc(vocab, ["Troops", "fired", "zzz"], heads=[1, 1, 1], deps=["new", "ROOT", "odd"]),
            Doc(vocab, ["Troops", "fired", "on"], heads=[1, 2, 0], deps=["nsubj", "prep", "pobj"]),
            Doc(
                vocab, ["a", "b", "c", "d"], heads=[0, 2, 1, 0], deps=["ROOT", "det", "det", "det"]
            ),
            *(eg.predicted for eg in stories(trained)),
        ]

    alone, together = [trained(doc) for doc in odd()], list(trained.pipe(odd()))
    assert [found(doc) for doc in alone] == [found(doc) for doc in together]
    assert found(alone[0]) == found(alone[1]) == []
    numpy.testing.assert_allclose(confidences(alone), confidences(together), atol=1e-5)


def test_a_trigger_at_the_end_of_a_long_sentence_is_found():
    nlp = blank()

    def sentence(n):
        heads = [n + 1] * (n + 2)
        deps = "dep " * n + "nsubj ROOT"
        return example(nlp, "and " * n + "troops fired", heads, deps, [(n + 1, n + 2, "Attack")])

    fit(nlp, [sentence(n) for n in (3, 10, 30)])
    assert found(nlp(sentence(5000).predicted)) == [(5001, 5002, "Attack")]


def test_scores_survive_a_docbin():
    docs = run_stories(fit(blank()))
    restored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(docs[0].vocab)
    assert confidences(restored) == confidences(docs) != []


def test_settings_given_to_load_take_effect(tmp_path):
    fit(blank(), steps=10).to_disk(tmp_path)
    counts = []
    for threshold in (0.0, 0.35, 1.0):
        settings = {"components": {NAME: {"threshold": threshold, "spans_key": "mine"}}}
        docs = run_stories(spacy.load(tmp_path, config=settings))
        assert all(list(doc.spans) == ["mine"] for doc in docs)
        counts.append(sum(len(doc.spans["mine"]) for doc in docs))
    assert counts[0] > counts[1] > counts[2]


def test_gold_with_other_tokens_and_a_parser_ahead(parser):
    nlp = spacy.load("en_core_web_sm")
    detector = nlp.add_pipe(NAME)
    gold = Doc(nlp.vocab, ["The", "cease-fire", "ended", "in", "gun", "fire"])
    gold.spans["events"] = [Span(gold, 4, 6, "Attack")]
    examples = [Example(nlp.make_doc("The cease-fire ended in gunfire"), gold)]
    detector.initialize(lambda: examples, nlp=nlp)
    others, optimizer = nlp.pipe_names[:-1], Adam(0.01)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer, exclude=others, annotates=others)
    doc = nlp("The cease-fire ended in gunfire")
    assert [span.text for span in doc.spans["events"]] == ["gunfire"]
    assert [token.dep_ for token in doc] == [token.dep_ for token in parser(doc.text)]
    assert nlp.evaluate(examples)["spans_events_f"] == 1


def test_labels_can_be_given_or_added():
    nlp = blank()
    detector = nlp.get_pipe(NAME)
    assert [detector.add_label("Zebra"), detector.add_label("Zebra")] == [1, 0]
    nlp.initialize(lambda: stories(nlp))
    assert detector.label_data == ["Zebra", "Attack", "End"]
    with pytest.raises(InputError, match="initialized detector"):
        detector.add_label("New")
    detector.initialize(lambda: stories(nlp), labels=["End"])
    assert detector.labels == ("End",)
    with pytest.raises(InputError, match="not initialized with the type 'Attack'"):
        nlp.update(stories(nlp))


def test_gold_that_cannot_be_learned_is_counted():
    nlp = blank(model={"max_length": 2})
    triggers = [(0, 3, "A"), (0, 2, "A"), (0, 2, "B"), (1, 2, "A"), (3, 5, "A")]
    examples = [example(nlp, "a b c d e", [0, 0, 0, 0, 4], "ROOT x x x ROOT", triggers)]
    with pytest.warns(UserWarning, match="cannot learn") as caught:
        fit(nlp, examples)
    for reason in ("longer than 2", "second type", "overlaps", "crosses a sentence"):
        assert reason in str(caught[0].message)
    assert found(nlp(examples[0].predicted)) == [(0, 2, "A")]
    assert nlp.evaluate(examples)["spans_events_r"] == pytest.approx(1 / 5)


def test_errors_say_what_to_do():
    nlp = blank()
    with pytest.raises(InputError, match=r"untrained.*gtn-ed train"):
        run_stories(nlp)
    with pytest.raises(InputError, match=r"\['sc'\]: set spans_key"):
        nlp.initialize(lambda: stories(nlp, "sc"))
    fit(nlp, steps=1)
    with pytest.raises(InputError, match="after a parser"):
        nlp("No parse here")
    with pytest.raises(InputError, match="annotating components"):
        nlp.update([Example(nlp.make_doc(eg.text), eg.reference) for eg in stories(nlp)])
    for use in (nlp.update, nlp.evaluate):
        with pytest.raises(InputError, match='Set spans_key = "sc"'):
            use(stories(nlp, "sc"))


@pytest.mark.parametrize(
    "config",
    [
        {"threshold": 1.5},
        {"model": {"depth": -1}},
        {"model": {"max_length": 0}},
        {"model": {"encoder": {"word_dropout": 1.0}}},
        {"model": MODEL_2 | {"hops": 0}},
    ],
)
def test_settings_out_of_range_are_refused(config):
    with pytest.raises(InputError, match="must be"):
        blank(**config)


def test_averaged_weights_are_used_and_put_back():
    nlp = fit(blank(threshold=0.0), steps=0)
    optimizer = Adam(0.01, use_averages=True)
    for _ in range(20):
        nlp.update(stories(nlp), sgd=optimizer)
    last = confidences(run_stories(nlp))
    with nlp.use_params(optimizer.averages):
        assert confidences(run_stories(nlp)) != last
    assert confidences(run_stories(nlp)) == last


def test_the_training_dropout_reaches_torch():
    nlp = fit(blank(model=MODEL_2), steps=0)

    def losses(drop):
        return {nlp.update(stories(nlp), drop=drop, sgd=False)[NAME] for _ in range(3)}

    assert (len(losses(0.0)), len(losses(0.5))) == (1, 3)


def test_scores_count_false_alarms_of_any_type_in_any_doc():
    nlp = fit(blank())
    examples = stories(nlp)
    examples[0].reference.spans["events"] = [Span(examples[0].reference, 1, 2, "End")]
    del examples[1].reference.spans["events"]
    scores = nlp.evaluate(examples)
    assert [scores[f"spans_events_{k}"] for k in ("p", "r", "id_p", "id_r")] == pytest.approx(
        [1 / 3, 1 / 2, 2 / 3, 1]
    )
    assert scores["spans_events_per_type"]["End"]["f"] == pytest.approx(0.5)
    assert scores["spans_events_per_type"]["Attack"]["p"] == 0


@pytest.mark.parametrize(("min_count", "words"), [(1, 14), (2, 1)])
def test_only_keys_seen_often_enough_enter_a_vocabulary(min_count, words, monkeypatch):
    monkeypatch.setattr("spacy_gtn_ed._layers.bilstm._SMALL_CORPUS", 0)
    encoder = MODEL_2["encoder"] | {"@architectures": "spacy-gtn-ed.BiLSTM.v2"}
    nlp = fit(blank(model=MODEL_2 | {"encoder": encoder | {"min_count": min_count}}), steps=0)
    assert len(shim_of(nlp.get_pipe(NAME).model.get_ref("encoder")).tables["word"]) == words
