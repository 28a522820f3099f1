import json
import re
import signal
from functools import wraps
from importlib.metadata import distribution
from itertools import count

import pytest
import spacy
from spacy.cli import apply, evaluate, find_threshold
from spacy.cli.init_pipeline import _init_labels
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from spacy.training.initialize import init_nlp
from toys import NAME

import spacy_gtn_ed
from spacy_gtn_ed._corpus.examples import create_reader
from spacy_gtn_ed._inspect import run_notes
from spacy_gtn_ed._pipe.component import EventDetector
from spacy_gtn_ed._pipe.training import assemble, load_config, train_best

QUICK = ["--training.max_steps", 4, "--training.eval_frequency", 4]


@pytest.fixture(scope="module")
def config(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "config.cfg"
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "training.dropout": 0.0}
    overrides |= {"training.max_steps": 100, "training.optimizer.learn_rate": 0.01}
    load_config("default", overrides).to_disk(path)
    return path


@pytest.fixture(scope="module")
def pipeline(config):
    train(config, config.parent)
    trained = spacy.load(config.parent / "model-best")
    assemble(spacy.load("en_core_web_sm"), trained).to_disk(config.parent / "whole")
    return config.parent / "whole"


def test_every_entry_point_loads():
    points = distribution("spacy-gtn-ed").entry_points
    assert len(points) > 5
    assert all(callable(point.load()) for point in points)


def test_spacys_commands_work(pipeline, config, corpus, tmp_path):
    scores = evaluate(str(pipeline), corpus, spans_key="events")
    assert scores["spans_events_id_f"] >= scores["spans_events_f"] > 0.9
    assert scores["spans_events_per_type"]["Attack"]["r"] > 0.9

    best, _, by_threshold = find_threshold(
        str(pipeline), corpus, NAME, "threshold", "spans_events_f", n_trials=3
    )
    assert best == 0.5
    assert by_threshold[0.0] < 0.5

    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "A bomb exploded, killing two."}))
    apply(tmp_path / "in.jsonl", tmp_path / "out.spacy", str(pipeline), "text", 1, 1)
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert len(doc.spans["events"]) == len(doc.spans["events"].attrs["scores"]) > 0

    _init_labels(init_nlp(spacy.util.load_config(config)), tmp_path)
    assert "Attack" in json.loads((tmp_path / f"{NAME}.json").read_text())
    (tmp_path / "labels.json").write_text('["Other", "Attack"]')
    settings = spacy.util.load_config(config)
    reader = {"@readers": "spacy.read_labels.v1", "path": str(tmp_path / "labels.json")}
    settings["initialize"]["components"][NAME] = {"labels": reader}
    assert init_nlp(settings).get_pipe(NAME).labels == ("Other", "Attack")


@pytest.mark.parametrize(
    "options", [["--config", "paper-model2", "--gold-entities"], ["--from-bundled"]], ids=str
)
def test_train_leaves_a_pipeline_for_raw_text(cli, corpus, parser, tmp_path, options):
    result = cli("train", corpus, corpus, tmp_path / "my model", *options, *QUICK)
    assert result.code == 0, result.err
    assert [path.name for path in tmp_path.iterdir()] == ["my model"]
    assert "Documents of dev that are also in train: 12 of 12" in result.err
    assert ("in sample news, and" in result.out) == ("--from-bundled" in options)
    nlp = spacy.load(tmp_path / "my model")
    assert nlp.pipe_names == [*parser.pipe_names, NAME]
    assert ("Justice:Sue" in nlp.get_pipe(NAME).labels) == ("--from-bundled" in options)
    doc = nlp("Rebels shelled the old town.")
    assert "events" in doc.spans
    assert [token.dep_ for token in doc] == [token.dep_ for token in parser(doc.text)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--config", "nope"], "paper-model1"),
        (["--training.nope", "1"], "training.nope"),
        (["--training.max_steps", "many"], "max_steps"),
        (["--parser", "nope"], "no pipeline nope"),
        (["--vectors", "nope"], "Cannot read word vectors"),
        (["--transformer", "./no such folder"], "no such folder"),
        (["--bfloat16"], "--bfloat16 needs"),
        (["--config", "default", "--transformer", "x"], "--transformer needs"),
        (["--config", "transformer", "--vectors", "x"], "Leave out --vectors"),
        (["--form-bundled"], "no option --form-bundled"),
        (["--training.eval_frequency", "0"], "eval_frequency"),
        (["--nlp.pipeline", "[]"], "no component with the factory"),
        (["--nlp.lang", "zz"], "zz"),
        (["--corpora.train.truncate", "-5"], "truncate"),
        ([f"--components.{NAME}.model.@architectures", "nope"], "nope"),
        (["--gpu-id", "64"], "--gpu-id 64"),
    ],
)
def test_mistakes_get_a_message_and_leave_nothing(cli, corpus, tmp_path, options, message):
    result = cli("train", corpus, corpus, tmp_path / "out", *options)
    assert result.code == 1
    assert message in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("beside_a_pipeline", [False, True])
def test_a_folder_with_other_files_is_never_replaced(cli, corpus, tmp_path, beside_a_pipeline):
    if beside_a_pipeline:
        spacy.blank("en").to_disk(tmp_path)
    (tmp_path / "thesis.txt").write_text("precious")
    assert "thesis.txt is no part" in cli("train", corpus, corpus, tmp_path).err
    assert (tmp_path / "thesis.txt").read_text() == "precious"


def rekeyed(corpus, path, key):
    docs = list(DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab))
    for doc in docs:
        doc.spans[key] = list(doc.spans.pop("events"))
    DocBin(docs=docs).to_disk(path)
    return path


def test_a_run_that_ends_between_evaluations_keeps_its_last_steps(cli, corpus, tmp_path):
    data = rekeyed(corpus, tmp_path / "data.spacy", "mine")
    options = [f"--components.{NAME}.spans_key", "mine", "--parser", "en_core_web_sm"]
    options += ["--training.max_steps", 30, "--training.dropout", 0]
    result = cli("train", data, data, tmp_path / "out", *options)
    assert result.code == 0, result.err
    nlp = spacy.load(tmp_path / "out")
    assert nlp.meta["performance"]["spans_mine_f"] > 0.5
    assert nlp("A bomb exploded, and the attack killed two.").spans["mine"]


def test_a_dev_corpus_without_triggers_is_refused(cli, corpus, tmp_path):
    dev = rekeyed(corpus, tmp_path / "dev.spacy", "other")
    assert "dev corpus has no triggers" in cli("train", corpus, dev, tmp_path / "out").err


def test_retraining_behind_a_trained_pipeline_replaces_its_detector(pipeline):
    trained = spacy.load(pipeline.parent / "model-best")
    assert assemble(spacy.load(pipeline), trained).pipe_names == spacy.load(pipeline).pipe_names


@pytest.mark.parametrize("length", [1, 60])
def test_passages_keep_every_token_arc_and_trigger(corpus, length):
    def facts(examples):
        tokens = [t for eg in examples for t in eg.predicted]
        triggers = [(s.text, s.label_) for eg in examples for s in eg.reference.spans["events"]]
        return [(t.text, t.dep_, t.head.i - t.i, t.tag_, t.ent_type_) for t in tokens], triggers

    nlp = spacy.blank("en")
    whole, cut = create_reader(corpus)(nlp), create_reader(corpus, passage_length=length)(nlp)
    assert facts(cut) == facts(whole)
    assert all(len(eg) <= length or len(list(eg.predicted.sents)) == 1 for eg in cut)
    assert not any(eg.predicted.spans for eg in whole + cut)


def test_truncation_keeps_the_start_of_each_sentence(corpus):
    nlp = spacy.blank("en")
    sentences = [sent for eg in create_reader(corpus)(nlp) for sent in eg.predicted.sents]
    cut = create_reader(corpus, truncate=6)(nlp)
    assert [eg.predicted[:].text for eg in cut] == [sentence[:6].text for sentence in sentences]
    assert all(len(list(eg.predicted.sents)) == 1 for eg in cut)


def test_a_dev_corpus_of_other_types_is_refused(cli, corpus, tmp_path):
    docs = list(DocBin().from_disk(corpus).get_docs(spacy.blank("en").vocab))
    for doc in docs:
        doc.spans["events"] = [Span(doc, s.start, s.end, "ATTACK") for s in doc.spans["events"]]
    DocBin(docs=docs).to_disk(tmp_path / "dev.spacy")
    result = cli("train", corpus, tmp_path / "dev.spacy", tmp_path / "out", *QUICK)
    assert result.code == 1
    assert "Dev has ATTACK. Train has " in result.err
    assert "LOSS" not in result.out


def signal_in(monkeypatch, method, number, calls):
    """Send the signal in those calls of the detector's method, counted from 0."""
    original, counter = getattr(EventDetector, method), count()

    @wraps(original)
    def interrupted(*args, **kwargs):
        if next(counter) in calls:
            signal.raise_signal(number)
        return original(*args, **kwargs)

    monkeypatch.setattr(EventDetector, method, interrupted)
    return counter


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_keeps_its_best_checkpoint(cli, corpus, tmp_path, monkeypatch, number):
    handler = signal.getsignal(number)
    updates = signal_in(monkeypatch, "update", number, [20])
    signal_in(monkeypatch, "to_disk", number, [1, 2])  # An impatient user, during each save.
    options = ["--training.dropout", 0, "--training.optimizer.learn_rate", 0.01]
    result = cli("train", corpus, corpus, tmp_path / "out", *options, "--training.max_steps", 40)
    assert (result.code, next(updates)) == (130, 21)
    assert f"is in {tmp_path / 'out'}." in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    nlp = spacy.load(tmp_path / "out")
    assert nlp("A bomb exploded, and the attack killed two.").spans["events"]
    assert signal.getsignal(number) == handler


@pytest.mark.parametrize(("step", "kept"), [(0, []), (1, ["out-stopped-1"])])
def test_a_stopped_run_spares_an_earlier_pipeline(cli, corpus, tmp_path, monkeypatch, step, kept):
    spacy.blank("en").to_disk(tmp_path / "out")
    signal_in(monkeypatch, "update", signal.SIGINT, [step])
    result = cli("train", corpus, corpus, tmp_path / "out", *QUICK)
    assert result.code != 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", *kept]
    assert spacy.load(tmp_path / "out").pipe_names == []
    for name in kept:
        assert name in result.err
        assert NAME in spacy.load(tmp_path / name).pipe_names


@pytest.mark.parametrize("steps", [6, 7])
def test_the_best_checkpoint_is_kept_and_not_the_last(corpus, tmp_path, monkeypatch, steps):
    scores, weights = iter([0.1, 0.9, 0.5, 0.4]), []

    def score(detector, examples, **_):
        weights.append(detector.model.to_bytes())
        return {"spans_events_f": next(scores)}

    monkeypatch.setattr(EventDetector, "score", score)
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"training.max_steps": steps, "training.eval_frequency": 3}
    best = train_best(load_config("default", overrides), tmp_path)
    assert best.meta["performance"]["spans_events_f"] == 0.9
    kept = [best.get_pipe(NAME).model.to_bytes() == scored for scored in weights]
    assert kept == [False, True] + [False] * (steps - 5)


def test_a_tiny_dev_is_doubted_and_lost_events_are_counted(corpus, parser, tmp_path, monkeypatch):
    docs = list(DocBin().from_disk(corpus).get_docs(parser.vocab))
    DocBin(docs=docs[1:]).to_disk(train := tmp_path / "train.spacy")
    DocBin(docs=docs[:1]).to_disk(dev := tmp_path / "dev.spacy")
    (doubt,) = run_notes.doubts_about_dev(train, dev)
    assert f"too few triggers ({len(docs[0].spans['events'])})" in doubt
    monkeypatch.setattr(run_notes, "FEW_TRIGGERS", 1)
    assert not list(run_notes.doubts_about_dev(train, dev))

    new = (nlp := spacy_gtn_ed.load()).get_pipe(NAME)
    assert re.search(
        r"keeps (\d\d+) of \1 in sample news, .*dev\.$", run_notes.survival(nlp, new, dev)
    )
    new.cfg["threshold"] = 1.0
    assert "use `gtn-ed teach`" in run_notes.survival(nlp, new, dev)
