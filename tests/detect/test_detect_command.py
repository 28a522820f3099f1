import csv
import shutil
import signal
import subprocess
import sys

import pytest
import spacy
from detect_helpers import make_archive, parse_lines, rule_based, shards_in, write_lines
from spacy.vocab import Vocab

from spacy_gtn_ed._corpus.store import get_origin, read_docs
from spacy_gtn_ed._detect import job
from spacy_gtn_ed._detect.archives import shards
from spacy_gtn_ed._detect.running.runner import Runner
from spacy_gtn_ed._events import get_events
from spacy_gtn_ed._shipped.catalogue import ShippedModel

RECORDS = [
    {"id": "a", "text": "😀 Troops  fired.\r\nThey met.", "meta": {"page": [1, None]}},
    {"text": "Nothing happened."},
    {"id": "=1+1", "text": "=cmd| <script>alert(1) \x1b[2J [red] died"},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rule_based().to_disk(path := tmp_path_factory.mktemp("rules"))
    return path


@pytest.fixture
def detect(cli, model):
    return lambda *args: cli("detect", "--model", model, *args)


@pytest.fixture
def source(tmp_path):
    return write_lines(tmp_path / "in.jsonl", RECORDS)


def labels(output):
    return [span["label"] for record in parse_lines(output) for span in record["spans"]]


def test_json_lines_keep_each_record(detect, source):
    first, second, _ = parse_lines(detect(source).out)
    assert first.pop("spans")[0] == {
        "start": 10,
        "end": 15,
        "text": "fired",
        "label": "Conflict:Attack",
        "score": None,
        "sentence": "😀 Troops fired.",
        "status": None,
        "arguments": None,
        "date": None,
        "location": None,
    }
    assert first == RECORDS[0]
    assert second == {"id": "in.jsonl:2", "text": "Nothing happened.", "spans": []}


def test_half_a_surrogate_pair_comes_back(detect, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [{"text": "\ud83d fired"}])
    assert detect(source, "-o", tmp_path / "out.jsonl").code == 0
    [record] = parse_lines((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
    assert record["text"] == "\ud83d fired" and record["spans"][0]["start"] == 2


def test_convert_reads_the_output_back(cli, detect, source, tmp_path):
    detect(source, "--output", tmp_path / "out.jsonl")
    assert cli("convert", tmp_path / "out.jsonl", tmp_path / "out.spacy").code == 0
    docs = list(read_docs(tmp_path / "out.spacy", Vocab()))
    assert [doc.text for doc in docs] == [record["text"] for record in RECORDS]
    assert [get_origin(doc).id for doc in docs] == ["a", "in.jsonl:2", "=1+1"]
    found = [(span.text, span.label_) for span in docs[0].spans["events"]]
    assert found == [("fired", "Conflict:Attack"), ("met", "Contact:Meet")]
    assert {(event.status, event.arguments) for event in get_events(docs[0])} == {(None, None)}


def test_a_docbin_goes_round(detect, source, tmp_path):
    detect(source, "-o", tmp_path / "out.spacy")
    assert parse_lines(detect(tmp_path / "out.spacy").out) == parse_lines(detect(source).out)


def test_text_stays_text_in_every_view(detect, tmp_path, monkeypatch):
    hostile = RECORDS[2]
    source = write_lines(tmp_path / "in.jsonl", [hostile])
    detect(source, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert list(row)[:7] == ["id", "start", "end", "text", "label", "score", "sentence"]
    assert (row["id"], row["sentence"]) == ("'=1+1", "'" + hostile["text"])

    detect(source, "-o", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "alert" in page and "<script>alert" not in page

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = detect(source).out
    assert r"\x1b[2J [red] " in shown and "mdied\x1b[0m" in shown and "[Life:Die]" in shown


@pytest.mark.parametrize(
    "content",
    [
        "They met.\n\nHe died.\n",
        '{"text": "They met. He died."}',
        '[{"text": "They met."}, {"text": "He died."}]',
        '{\n  "text": "They met. He died."\n}\n',
    ],
)
def test_standard_input(detect, tmp_path, monkeypatch, content):
    (tmp_path / "pipe").write_text(content)
    with (tmp_path / "pipe").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        output = detect().out
    assert labels(output) == ["Contact:Meet", "Life:Die"]
    assert parse_lines(output)[0]["id"] == "stdin:1"
    assert parse_lines(output)[0]["text"].startswith("They met.")


def test_types_are_named_by_any_part(detect, source):
    assert labels(detect(source, "--type", "attack").out) == ["Conflict:Attack"]
    assert labels(detect(source, "--type", "Contact, Life:Die").out) == ["Contact:Meet", "Life:Die"]
    assert "It has Conflict:Attack, " in detect(source, "--type", "Atack").err


def test_the_bundled_model_and_min_score(cli, tmp_path):
    (tmp_path / "a.txt").write_text("The board fired its chief after troops fired on the crowd.")
    [low] = parse_lines(cli("detect", tmp_path / "a.txt", "--min-score", 0).out)
    scores = sorted(span["score"] for span in low["spans"])
    assert scores[0] < 0.01 < scores[-1]
    cut = scores[-1] - 0.001
    [high] = parse_lines(cli("detect", tmp_path / "a.txt", "--min-score", cut).out)
    kept = [(span["start"], span["score"]) for span in low["spans"] if span["score"] >= cut]
    assert [(span["start"], span["score"]) for span in high["spans"]] == kept


def test_a_failed_or_stopped_run_leaves_the_old_output(detect, source, tmp_path, monkeypatch):
    (output := tmp_path / "out.jsonl").write_text("old")
    (bad := tmp_path / "bad.jsonl").write_text('{"text": "met"}\n{')
    result = detect(source, bad, "-o", output)
    assert result.code == 1 and "bad.jsonl, line 2" in result.err
    assert "Skipped 1 bad record" in detect(bad, "--skip-bad").err

    def interrupted(self, records, find=Runner.run):
        yield from find(self, records)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Runner, "run", interrupted)
    assert detect(source, "-o", output).code == 130
    assert output.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("missing.txt", "no file or folder"),
        ("in.jsonl -o in.jsonl", "would replace the input"),
        (". -o in.jsonl", "would replace the input"),
        (". -o out", "Put it outside"),
        ("in.jsonl -o out.xlsx", "must end in"),
        ("in.jsonl -o mine", "not from `detect`"),
        ("in.jsonl -o out.html", "for one page"),
        ("- -o out", "needs files as input"),
        ("in.jsonl --workers 2", "--output FOLDER"),
        ("in.jsonl --min-score 50", "from 0 to 1"),
        ("in.jsonl --gpu-id 99", "--gpu-id 99"),
        ("in.jsonl --model blank", "English pipeline with a parser"),
    ],
)
def test_mistakes_are_explained(detect, source, monkeypatch, args, message):
    monkeypatch.chdir(source.parent)
    monkeypatch.setattr("spacy_gtn_ed._detect.writing.page.MAX_PAGE_CHARACTERS", 10)
    (source.parent / "mine").mkdir()
    (source.parent / "mine" / ".notes").touch()
    if "blank" in args:
        spacy.blank("en").to_disk("blank")
    result = detect(*args.split())
    assert result.code == 1 and message in result.err
    assert parse_lines(source.read_text()) == RECORDS


def test_a_standard_stream_is_not_a_way_to_destroy_the_input(detect, source, monkeypatch):
    with source.open() as read, source.open("a") as appended, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", read)
        assert "would replace the input on standard input" in detect("-o", source).err
        patch.setattr(sys, "stdout", appended)
        assert "on standard output would replace" in detect(source).err
    assert parse_lines(source.read_text()) == RECORDS


@pytest.mark.parametrize("name", ["events.csv", "events.jsonl", "events.spacy", "events.html"])
def test_a_folder_is_read_without_earlier_output(detect, source, name):
    folder = source.parent
    options = ["--format", "jsonl"] if name.endswith(".html") else []
    expected = detect(folder).out
    for _ in range(2):
        assert detect(folder, "-o", folder / name, *options).code == 0
    result = detect(folder, *options)
    assert result.out == expected and f"own output, such as {folder / name}" in result.err


def test_output_alone_and_annotations_are_still_input(detect, source, tmp_path):
    calm = write_lines(tmp_path / "calm.jsonl", [{"text": "Nothing."}])
    detect(source, calm, "-o", out := tmp_path / "out")
    assert "in 4 records" in detect(out).err
    span = {"start": 0, "end": 3, "label": "Meet"}
    write_lines(calm, [{"id": 1, "text": "Met.", "spans": [span]}])
    assert "in 4 records" in detect(tmp_path).err


@pytest.mark.parametrize("name", ["gone.csv", "gone.spacy", "unmounted"])
@pytest.mark.parametrize("output", ["out.jsonl", "out"])
def test_a_dangling_link_is_a_bad_record(detect, tmp_path, name, output):
    archive = make_archive(tmp_path / "in", 1, 2)
    (archive / name).symlink_to(tmp_path / "nowhere")
    result = detect(archive, "-o", tmp_path / output)
    assert result.code == 1 and "nowhere, which is missing" in result.err
    assert not (tmp_path / "out" / "_SUCCESS").exists()
    result = detect(archive, "-o", tmp_path / output, "--skip-bad")
    assert result.code == 0 and "in 2 records. Skipped 1 bad record" in result.err


def test_a_missing_parser_is_explained(cli, source, monkeypatch):
    monkeypatch.setattr("spacy_gtn_ed._loading.is_package", lambda name: False)
    result = cli("detect", source, "--model", "en_core_web_sm")
    assert "spacy download en_core_web_sm" in result.err


def test_the_command_starts_without_heavy_imports():
    code = "import sys, spacy_gtn_ed._cli; sys.exit(bool({'numpy', 'dask'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_rerun_redoes_only_what_has_changed(cli, model, tmp_path, monkeypatch):
    model = shutil.copytree(model, tmp_path / "model")
    archive, out = make_archive(tmp_path / "in", 3, 2), tmp_path / "out"
    (bundled := tmp_path / "bundled").mkdir()
    monkeypatch.setattr(job, "BUNDLED", ShippedModel(bundled))
    written = []

    def save(batches, path, table, save=shards.save, **options):
        written.append(path.name)
        save(batches, path, table, **options)

    def redone(*options):
        written.clear()
        result = cli("detect", archive, "--model", model, "-o", out, *options)
        assert result.code == 0 and (out / "_SUCCESS").exists()
        return sorted(written)

    monkeypatch.setattr(shards, "save", save)
    everything = ["0.jsonl", "1.jsonl", "2.jsonl"]
    assert redone() == everything
    one_file = cli("detect", archive, "--model", model).out
    assert b"".join(shards_in(out).values()).decode() == one_file
    (archive / "0.jsonl").touch()
    assert redone() == []
    (archive / "1.jsonl").write_text((archive / "1.jsonl").read_text().replace("met", "sat"))
    (out / "2.jsonl").unlink()
    assert redone() == ["1.jsonl", "2.jsonl"]
    (out / "0.jsonl").write_text("")
    assert redone() == ["0.jsonl"]
    (model / "meta.json").write_text((model / "meta.json").read_text() + "\n")
    assert redone() == everything
    (bundled / "model").write_text("new weights")
    assert redone() == everything
    monkeypatch.setattr(job, "__version__", "99")
    assert redone() == everything
    assert redone("--type", "Meet") == everything


def test_a_shipped_model_is_another_behind_another_parser(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "PARSER_WEIGHTS", tmp_path / "config.cfg")
    prints = set()
    for settings in ("old", "new"):
        (tmp_path / "config.cfg").write_text(settings)
        prints.add(job.Job(None, "accurate").fingerprint())
    assert len(prints) == 2


def test_a_bad_shard_does_not_stop_the_others(detect, tmp_path):
    archive, out = make_archive(tmp_path / "in", 3, 2), tmp_path / "out"
    (archive / "1.jsonl").write_text('{"text": "met"}\nbroken')
    result = detect(archive, "-o", out)
    assert result.code == 1 and "1.jsonl, line 2" in result.err and "1 of 3 shards" in result.err
    assert list(shards_in(out)) == ["0.jsonl", "2.jsonl"] and not (out / "_SUCCESS").exists()
    assert "(2 finished before)" in detect(archive, "-o", out, "--skip-bad").err
    assert detect(archive, "-o", out).code == 1 and not (out / "_SUCCESS").exists()
    (archive / "1.jsonl").unlink()
    assert "Not from this run's input: 1 file" in detect(archive, "-o", out).err
    (archive / "0.jsonl.gz").touch()
    assert "would both become 0.jsonl" in detect(archive, "-o", out).err
