import json
import re

import numpy as np
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_gtn_ed._cli._gpu import select_gpu
from spacy_gtn_ed._corpus.store import Origin, set_origin, without_answers
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._scoring.predicting import predict

HOSTILE = "<img src=x>[/bold]\x1b[2J"


class EntityEcho:
    """A stand-in detector that reports the entities it is given, and any spans already there."""

    spans_key = "found"

    def __call__(self, doc):
        spans = [*doc.ents, *doc.spans.get("events", [])]
        doc.spans["found"] = spans
        doc.spans["found"].attrs["scores"] = np.full(len(spans), 0.75, dtype="float32")
        return doc


Language.factory("entity_echo", func=lambda nlp, name: EntityEcho())


def ruler(path, key="events", **words):
    nlp = spacy.blank("en")
    patterns = [{"label": label, "pattern": word} for word, label in words.items()]
    nlp.add_pipe("span_ruler", config={"spans_key": key}).add_patterns(patterns)
    nlp.to_disk(path)
    return path


def write_corpus(path, *documents, entities=None):
    """Each document is its tokens, joined by spaces, and then its triggers."""
    docs = DocBin(store_user_data=True)
    for index, (text, *triggers) in enumerate(documents):
        doc = Doc(spacy.vocab.Vocab(), text.split(" "))
        doc.spans["events"] = [Span(doc, *trigger) for trigger in triggers]
        if entities:
            doc.spans["gold_entities"] = [Span(doc, *entities)]
        set_origin(doc, Origin(f"story-{index}", "en_core_web_sm", "3.8.0", "en"))
        docs.add(doc)
    docs.to_disk(path)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("evaluate")


@pytest.fixture(scope="module")
def corpus(folder):
    return write_corpus(
        folder / "test.spacy",
        ("Troops fired and two died .", (1, 2, "Attack"), (4, 5, "Die")),
        ("😀 The board fired its chief , who stepped down .", (3, 4, "End"), (8, 10, "End")),
        ("The kiln was fired .",),
    )


@pytest.fixture(scope="module")
def pipeline(folder):
    return ruler(folder / "first", fired="Attack", stepped="End")


def cases(page):
    pattern = r'<li data-kind="(.*?)".*?class="context" dir="auto">(.*?)</p>'
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL)


def test_table_json_and_page(cli, pipeline, corpus, tmp_path):
    saved, page = tmp_path / "new" / "scores.json", tmp_path / "errors.html"
    result = cli("evaluate", pipeline, corpus, "--json", saved, "--html", page)
    assert result.code == 0
    assert "Input: raw text" in result.out
    assert re.search(r"Identification +50\.0 +50\.0 +50\.0 .* 4 +4\n", result.out)
    assert re.search(r"Attack +33\.3 +100\.0 +50\.0 .* 1 +3\n", result.out)
    report = json.loads(saved.read_text())
    assert (report["input"], report["classification"]["f"]) == ("raw_text", 0.25)
    assert [kind for kind, _ in cases(page)] == ["miss", "type", "span", "false-alarm"]
    context = 'who <mark class="gold predicted">stepped</mark><mark class="gold"> down</mark> .'
    assert context in cases(page)[2][1]
    assert not re.search(r"https?:|src=|href=|url\(", page.read_text("utf-8"))


def test_comparing_pipelines_with_different_keys(cli, pipeline, corpus, tmp_path):
    second = ruler(tmp_path / "second", key="sc", fired="End", died="Die", stepped="End")
    saved, page = tmp_path / "scores.json", tmp_path / "errors.html"
    result = cli("evaluate", pipeline, corpus, "--compare", second, "--json", saved, "--html", page)
    assert "does not show that either" in result.out
    report = json.loads(saved.read_text())
    assert report["compared"]["classification"]["f"] == pytest.approx(4 / 9)
    assert report["difference"]["classification"]["f"] == pytest.approx(4 / 9 - 1 / 4)
    assert [kind for kind, _ in cases(page)] == ["first", "second", "second", "neither"]


def test_the_three_inputs(cli, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "Raw", "pattern": "bid"}])
    nlp.add_pipe("entity_echo")
    nlp.to_disk(tmp_path / "echo")
    corpus = write_corpus(tmp_path / "c.spacy", ("a bid", (1, 2, "Bid")), entities=(0, 1, "Gold"))
    saved = tmp_path / "scores.json"
    for options, said, predicted in [
        ([], "raw text", ["Raw"]),
        (["--corpus-parse"], "the parser's entities", []),
        (["--gold-entities"], "gold entities", ["Gold"]),
    ]:
        assert said in cli("evaluate", tmp_path / "echo", corpus, "--json", saved, *options).out
        report = json.loads(saved.read_text())
        assert [t for t, row in report["per_type"].items() if row["predicted"]] == predicted
    assert report["calibration"]["error"] == 0.75


def test_the_corpus_parse_is_kept_and_the_shared_encoder_runs(parser):
    nlp = spacy.blank("en")
    width = nlp.add_pipe("tok2vec").model.get_dim("nO")
    nlp.add_pipe("tok2vec", name="unheard")
    nlp.add_pipe("merge_entities")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": width, "upstream": "tok2vec"}
    config = {"spans_key": "events", "threshold": 0.0, "model": {"tok2vec": listener}}
    nlp.add_pipe("spancat", config=config).add_label("A")
    nlp.initialize()
    gold = parser("Troops fired on New York City.")
    assert any(len(entity) > 1 for entity in gold.ents)
    (doc,) = predict(nlp, [gold], "corpus_parse", "events")
    assert doc.vocab is nlp.vocab and len(doc.spans["events"])
    columns = ["ORTH", "HEAD", "DEP", "TAG", "POS", "LEMMA", "NORM", "ENT_TYPE", "SENT_START"]
    assert (doc.to_array(columns) == gold.to_array(columns)).all()
    assert np.allclose(doc.tensor, nlp.get_pipe("tok2vec")(doc.copy()).tensor)


def test_a_trained_detector_needs_no_parser_on_the_corpus_parse(cli, parser, tmp_path):
    gold = parser("Troops fired on the crowd. Two people died.")
    gold.spans["events"] = [Span(gold, 1, 2, "Attack"), Span(gold, 8, 9, "Die")]
    DocBin(docs=[gold]).to_disk(tmp_path / "c.spacy")
    gold.spans["mine"] = list(gold.spans["events"])
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("gtn_event_detector", config={"spans_key": "mine"})
    nlp.add_pipe("entity_echo")
    examples = [Example(without_answers(gold), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "detector")
    arguments = "evaluate", tmp_path / "detector", tmp_path / "c.spacy"
    result = cli(*arguments, "--corpus-parse")
    assert result.code == 0, result.err
    assert re.search(r"Classification +100\.0 +100\.0", result.out)
    assert "calibration error" in result.out
    assert re.search("Cannot evaluate .*detector.*parse", cli(*arguments).err)


def test_users_text_stays_text(cli, pipeline, tmp_path):
    corpus = write_corpus(tmp_path / "c.spacy", ("</script> <img src=x> fired", (0, 3, HOSTILE)))
    result = cli("evaluate", pipeline, corpus, "--html", tmp_path / "errors.html")
    assert r"<img src=x>[/bold]\x1b[2J" in result.out and "\x1b" not in result.out
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert "<img" not in page and page.count("</script>") == 1
    assert "&lt;/script&gt; &lt;img src=x&gt;" in page


def test_a_missed_second_type_is_not_shown_as_a_missed_span(cli, pipeline, tmp_path):
    corpus = write_corpus(tmp_path / "c.spacy", ("They fired", (1, 2, "Attack"), (1, 2, "Die")))
    cli("evaluate", pipeline, corpus, "--html", tmp_path / "errors.html")
    assert "Predicted:\nnothing else" in (tmp_path / "errors.html").read_text("utf-8")


def test_a_page_with_no_errors_says_so(cli, pipeline, tmp_path):
    corpus = write_corpus(tmp_path / "c.spacy", ("They fired", (1, 2, "Attack")))
    result = cli("evaluate", pipeline, corpus, "--html", tmp_path / "errors.html")
    assert "no intervals" in result.out
    assert "makes no errors" in (tmp_path / "errors.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere test.spacy", "There is no pipeline nowhere"),
        ("numpy test.spacy", "not a spaCy pipeline"),
        (". test.spacy", "Did you mean first?"),
        ("first none.spacy", "none.spacy does not exist"),
        ("first first", "is a folder"),
        ("first first/meta.json", "not a whole .spacy corpus"),
        ("first test.spacy --spans-key sc", "It wrote 'events'"),
        ("first test.spacy --spans-key sc --corpus-parse", "No component"),
        ("first test.spacy --gold-entities", "the corpus has none"),
        ("first test.spacy --html test.spacy", "Choose another file"),
        ("first test.spacy --html out --json out", "Choose another file"),
        ("first test.spacy --html first", "is a folder"),
        ("first test.spacy --gpu-id 99", "--gpu-id 99"),
    ],
)
def test_mistakes_are_named(cli, folder, pipeline, corpus, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    before = corpus.read_bytes()
    result = cli("evaluate", *arguments.split())
    assert result.code == 1 and message in result.err
    assert corpus.read_bytes() == before


def test_a_damaged_pipeline_is_named(cli, corpus, tmp_path):
    damaged = ruler(tmp_path / "damaged", fired="Attack")
    (damaged / "tokenizer").write_bytes(b"cut")
    assert "damaged cannot be loaded" in cli("evaluate", damaged, corpus).err


def test_a_gpu_without_cupy_is_named(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("thinc.util.has_cupy", False)
    with pytest.raises(InputError, match="CuPy build"):
        select_gpu(0)


def test_a_stock_english_pipeline_is_scored_with_the_bundled_model(cli, tmp_path):
    story = ("Police arrested two men .", (1, 2, "Justice:Arrest-Jail"))
    scores = tmp_path / "scores.json"
    corpus = write_corpus(tmp_path / "test.spacy", story)
    assert cli("evaluate", "en_core_web_sm", corpus, "--json", scores).code == 0
    assert json.loads(scores.read_text())["classification"]["f"] == 1
