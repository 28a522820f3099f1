"""What releases have promised to programs. A later one may add to it, and may change none of it."""

import codecs
import configparser
import csv
import inspect
import json
import re
import runpy
from importlib.metadata import entry_points
from pathlib import Path

import pytest
import spacy
import srsly
import typer
from spacy.pipeline import TrainablePipe
from spacy.tokens import DocBin
from toys import NAME, stories

import spacy_gtn_ed

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CORPUS = HERE / "corpus-1.spacy"
TEXT = "Troops fired on the crowd."
REQUIRED = inspect.Parameter.empty

# A command's arguments in order, as in a usage line, and each option's spellings and default.
COMMANDS = {
    "detect": (
        "[ARG]...",
        {
            "--model": None,
            "--output -o": None,
            "--type": None,
            "--min-score": None,
            "--format": None,
            "--text-field": None,
            "--skip-bad": False,
            "--status": None,
            "--date-field": None,
            "--keep": None,
            "--merge": False,
            "--shard-format": None,
            "--workers": None,
            "--scheduler": None,
            "--gpu-id": -1,
        },
    ),
    "incidents": (
        "[ARG]...",
        dict.fromkeys(["--model", "--output -o", "--type", "--status", "--min-score", "--format"])
        | dict.fromkeys(["--text-field", "--title-field", "--date-field", "--date-order", "--keep"])
        | dict.fromkeys(["--separate", "--aggregates", "--skip-bad"], False)
        | {"--store": None, "--workers": None, "--scheduler": None, "--gpu-id": -1},
    ),
    "convert": (
        "ARG ARG",
        {
            "--format": None,
            "--parser": "en_core_web_sm",
            "--split": None,
            "--seed": 0,
            "--ids": None,
            "--labels": None,
            "--keep-parse": False,
            "--spans-key": None,
            "--utf16": False,
            "--skip-bad": False,
            "--max-dropped": 5.0,
            "--allow-empty": False,
        },
    ),
    "inspect": ("ARG...", {"--all": False}),
    "train": (
        "ARG ARG ARG",
        {
            "--config": None,
            "--transformer": None,
            "--bfloat16": False,
            "--vectors": None,
            "--from-bundled": False,
            "--checkpoints": None,
            "--gold-entities": False,
            "--parser": None,
            "--gpu-id": -1,
        },
    ),
    "evaluate": (
        "ARG ARG",
        {
            "--json": None,
            "--html": None,
            "--compare": None,
            "--corpus-parse": False,
            "--gold-entities": False,
            "--spans-key": None,
            "--gpu-id": -1,
        },
    ),
    "teach": ("ARG ARG", {"--model": "bundled", "--try": None, "--text-field": "text"}),
    "explain": ("[ARG]", {"--model": None, "--output": None}),
}
ARGUMENTS = {"path": "labelled", "reach": 100, "grad_factor": 1.0}
# Each name's registry, its required settings, and the defaults of the others.
REGISTERED = {
    "BiLSTM.v1": (
        "architectures",
        "features word_width feature_width width word_dropout",
        {"vectors": None, "table_rows": None, "table_width": None},
    ),
    "BiLSTM.v2": (
        "architectures",
        "features word_width feature_width width word_dropout",
        {"vectors": None, "table_rows": None, "table_width": None, "min_count": 2},
    ),
    "GatedGCN.v1": (
        "architectures",
        "encoder width depth",
        {"gtn": True, "softmax": "scaled", "residual": True, "pooling": True, "max_length": 8},
    ),
    "MOGANED.v1": (
        "architectures",
        "encoder width hops",
        {
            "gtn": True,
            "softmax": "scaled",
            "attention": "neighbours",
            "residual": True,
            "pooling": True,
            "max_length": 8,
        },
    ),
    "TransformerEncoder.v1": ("architectures", "transformer", {}),
    "TransformerModel.v1": (
        "architectures",
        "name window learn_rate_scale",
        # It shares the later versions' builder. CHANGELOG.md tells of `frozen_layers` here.
        dict(frozen_layers=0, bfloat16=False, tokenizer_config=None, transformer_config=None),
    ),
    "TransformerModel.v2": (
        "architectures",
        "name window learn_rate_scale",
        {
            "frozen_layers": 0,
            "bfloat16": False,
            "tokenizer_config": None,
            "transformer_config": None,
        },
    ),
    "TransformerModel.v3": (
        "architectures",
        "name window learn_rate_scale",
        {
            "frozen_layers": 0,
            "bfloat16": False,
            "tokenizer_config": None,
            "transformer_config": None,
            "adapter_rank": 0,
            "revision": None,
            "join_sentences": True,
            "int8": False,
            "recase": False,
        },
    ),
    "PathArguments.v1": ("architectures", "width", ARGUMENTS),
    "PathArguments.v2": (
        "architectures",
        "width",
        ARGUMENTS
        | {
            "status_weight": 1.0,
            "rival_threshold": 0.0,
            "compete": False,
            "accusation_threshold": 0.0,
        },
    ),
    "Corpus.v1": ("readers", "path", {"gold_entities": False, "passage_length": 0, "truncate": 0}),
    "trigger_scorer.v1": ("scorers", "", {}),
}
SPAN = "start end text label score sentence"
ROW = "p r f p_interval r_interval f_interval correct predicted gold"


def missing(names, found):
    return [name for name in names.split() if name not in found]


def starts_with(names, found):
    return list(found)[: len(names.split())] == names.split()


def check_signature(function, required, defaults):
    """Old parameters keep their order and defaults, and new ones come after them, optional."""
    old = [*dict.fromkeys(required.split(), REQUIRED).items(), *defaults.items()]
    found = [(p.name, p.default) for p in inspect.signature(function).parameters.values()]
    assert found[: len(old)] == old
    assert [name for name, default in found[len(old) :] if default is REQUIRED] == []


@pytest.fixture
def commands(monkeypatch):
    apps = []
    monkeypatch.setattr(typer.Typer, "__call__", lambda app, **_: apps.append(app))
    runpy.run_module("spacy_gtn_ed", run_name="__main__")
    return typer.main.get_command(*apps).commands


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe(NAME)
    return nlp


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_arguments_and_options(commands, name):
    usage, options = COMMANDS[name]
    spelt = {spelling: p for p in commands[name].params for spelling in p.opts}
    arguments = [
        ("ARG" if p.required else "[ARG]") + ("..." if p.nargs == -1 else "")
        for spelling, p in spelt.items()
        if not spelling.startswith("-")
    ]
    assert starts_with(usage, arguments)
    assert sum(p.required for p in commands[name].params) == len(re.findall(r"(?<!\[)ARG", usage))
    for spellings, default in options.items():
        (option,) = {spelt[spelling] for spelling in spellings.split()}
        assert (option.default, bool(option.is_flag)) == (default, default is False), spellings


def test_options_keep_their_values(commands):
    for format in ["text", "lines", "jsonl", "csv", "docbin"]:
        context = commands["detect"].make_context(
            "detect", ["--format", format, "--type", "a", "--type", "b"]
        )
        assert any(value in (["a", "b"], ("a", "b")) for value in context.params.values())
    (listed,) = [p.help for p in commands["convert"].params if "--format" in p.opts]
    formats = "ace brat casie docbin doccano dygie jmee labelstudio maven oneie phee prodigy"
    assert not missing(formats, re.findall(r"\w+", listed))
    override = ["--training.max_steps", "1"]
    assert commands["train"].make_context("train", ["a", "b", "c", *override]).args == override


@pytest.mark.parametrize("name", ["default", "transformer", "paper-model1", "paper-model2"])
def test_train_knows_each_shipped_config(cli, tmp_path, name):
    assert NAME in spacy.util.load_config(ROOT / "configs" / f"{name}.cfg")["components"]
    # No config takes both options, and which one is refused shows that the config was read.
    both = ["--vectors", "a", "--transformer", "b"]
    run = cli("train", CORPUS, CORPUS, tmp_path / "out", "--config", name, *both)
    assert ("--vectors" if name == "transformer" else "--transformer") in run.err


@pytest.mark.parametrize("name", REGISTERED)
def test_a_registered_name_keeps_its_settings(name):
    registry, required, defaults = REGISTERED[name]
    name = f"spacy-gtn-ed.{name}"
    assert name in entry_points(group=f"spacy_{registry}").names
    check_signature(spacy.registry.get(registry, name), required, defaults)


def test_the_component_keeps_its_settings_and_members(nlp):
    factories = entry_points(group="spacy_factories").names
    assert not missing(f"{NAME} gtn_clean_text gtn_restore_text", factories)
    assert not missing(
        "gtn_cut_text gtn_join_text gtn_event_dates gtn_merge_events gtn_places", factories
    )
    assert not missing("gtn_event_names", factories)
    assert "gtn_incidents" in factories
    settings = nlp.get_pipe_config(NAME)
    assert (settings["spans_key"], settings["threshold"]) == ("events", pytest.approx(0.35))
    assert settings["scorer"] == {"@scorers": "spacy-gtn-ed.trigger_scorer.v1"}
    assert "@architectures" in settings["model"]
    detector = spacy.blank("xx").add_pipe(NAME)
    assert isinstance(detector, spacy_gtn_ed.EventDetector) and isinstance(detector, TrainablePipe)
    assert detector.add_label(label="A") == 1
    assert (detector.key, detector.labels, detector.label_data) == ("events", ("A",), ["A"])
    defaults = {"nlp": None, "labels": None, "from_bundled": False}
    check_signature(detector.initialize, "get_examples", defaults)
    assert nlp(TEXT).spans["events"].attrs["scores"].dtype == "float32"


def test_the_scores_keep_their_keys():
    nlp = spacy.load(HERE / "pipeline-1" / "model1")
    scores = nlp.evaluate(stories(nlp))
    keys = [key.removeprefix("spans_events") for key, value in scores.items() if value]
    assert not missing("_p _r _f _id_p _id_r _id_f _per_type", keys)
    assert not missing("p r f", scores["spans_events_per_type"]["Attack"])


def test_the_functions_keep_their_signatures_and_fields(nlp):
    assert not missing("EventDetector explain label_weights load table teach", spacy_gtn_ed.__all__)
    check_signature(spacy_gtn_ed.incidents, "", {"data": (), "model": None, "store": None})
    check_signature(spacy_gtn_ed.teach, "examples", {"model": "bundled"})
    check_signature(spacy_gtn_ed.load, "", {"name": "bundled", "config": None, "parser": None})
    options = dict.fromkeys(["model", "types", "status", "min_score"]) | {"text_field": "text"}
    options |= {"date_field": None, "keep": None, "merge": False}
    check_signature(spacy_gtn_ed.table, "data", options)
    assert isinstance(spacy_gtn_ed.__version__, str)
    check_signature(spacy_gtn_ed.label_weights, "nlp", {})
    check_signature(spacy_gtn_ed.explain, "nlp text", {})
    weights, explanation = spacy_gtn_ed.label_weights(nlp), spacy_gtn_ed.explain(nlp, TEXT)
    assert weights.initial == 1
    assert starts_with("label direction path_length hop weight", weights.weights[0]._fields)
    event = explanation.events[0]
    assert starts_with("text label score words start end arcs", event._fields)
    assert event.words[event.start : event.end] == ("fired",)
    fields = "head dependent label effect score_without new_label score_relabelled"
    assert starts_with(fields, event.arcs[0]._fields)
    for result in (weights, explanation):
        assert "<svg" in result.to_svg() and result.to_svg() in result._repr_html_()


def test_evaluate_keeps_the_keys_of_its_json(cli, tmp_path):
    first, second = (HERE / "pipeline-1" / name for name in ("model1", "model2"))
    path = tmp_path / "scores.json"
    cli("evaluate", first, CORPUS, "--compare", second, "--corpus-parse", "--json", path)
    report = json.loads(path.read_bytes())
    assert (report["corpus"], report["input"]) == (str(CORPUS), "corpus_parse")
    for system, pipeline in [(report, first), (report["compared"], second)]:
        assert (system["pipeline"], system["documents"]) == (str(pipeline), 2)
        for row in [system["identification"], system["classification"], system["per_type"]["End"]]:
            assert not missing(ROW, row)
        assert not missing("error bins", system["calibration"])
        fields = "from to predicted confidence precision"
        assert not missing(fields, system["calibration"]["bins"][0])
    for measure in ("identification", "classification"):
        assert not missing("f f_interval", report["difference"][measure])


def test_detect_keeps_its_fields_and_columns(cli, tmp_path):
    record = {"id": "a", "text": TEXT, "year": 2024}
    (source := tmp_path / "in.jsonl").write_text(json.dumps(record))
    for output in ("out.csv", "out.spacy", "shards"):
        assert cli("detect", source, "-o", tmp_path / output).code == 0

    assert (tmp_path / "shards" / "_SUCCESS").exists()
    line = json.loads((tmp_path / "shards" / "in.jsonl").read_bytes())
    assert line.items() >= record.items()
    (span,) = line["spans"]
    assert starts_with(SPAN, span)
    values = [7, 12, "fired", "Conflict:Attack", round(span["score"], 4), TEXT]
    assert list(span.values())[:6] == values

    table = (tmp_path / "out.csv").read_bytes()
    assert table.startswith(codecs.BOM_UTF8)
    header, row = csv.reader(table.decode("utf-8-sig").splitlines())
    assert starts_with(f"id {SPAN}", header)
    assert row[:7] == ["a", *map(str, values)]

    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert doc.user_data["record"].items() >= {("id", "a"), ("year", 2024)}
    assert [span.text for span in doc.spans["events"]] == ["fired"]


def test_the_distribution_keeps_its_command_and_extras():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    assert setup["metadata"]["name"] == "spacy-gtn-ed"
    assert "gtn-ed =" in setup["options.entry_points"]["console_scripts"]
    assert not missing("cuda12x cuda13x dask parquet", setup["options.extras_require"])


def test_the_project_keeps_its_documented_names_and_variables():
    project = srsly.read_yaml(ROOT / "project.yml")
    runnable = [*project["workflows"], *(command["name"] for command in project["commands"])]
    assert not missing("all phee casie benchmark ace-tables bundle score-bundled", runnable)
    assert not missing("accurate score-accurate score-dates score-merging teaching", runnable)
    steps = "sample convert-casie install-vectors accuracy accuracy-transformers speed"
    assert not missing(steps, runnable)
    variables = {
        "ace": "assets/ace-sample",
        "ace_split": "",
        "corpora": "assets/downloads",
        "parser": "en_core_web_sm",
        "config": "",
        "transformer": "",
        "vectors": "",
        "max_steps": 20000,
        "gpu_id": -1,
    }
    assert {name: project["vars"].get(name) for name in variables} == variables
