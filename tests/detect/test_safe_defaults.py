"""`detect` loses nothing, and writes nothing that the user left out."""

import os
import sys
from pathlib import Path

import pytest
from detect_helpers import parse_lines, rule_based, write_lines
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._detect.running.runner import Runner

RECORD = {"id": "a", "text": "They met.", "url": "u", "mail": "m", "day": "2020-05-06"}


@pytest.fixture
def detect(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    rule_based().to_disk(model := tmp_path / "model")
    return lambda *args: cli("detect", "--model", model, *args)


@pytest.mark.parametrize(
    ("keep", "fields"),
    [([], {"url", "mail", "day"}), (["--keep", "url"], {"url"}), (["--keep", "id"], set())],
)
def test_keep_limits_every_output(detect, keep, fields):
    write_lines(Path("in.jsonl"), [RECORD])
    assert detect("in.jsonl", "-o", "out", "--date-field", "day").code == 0
    for output in ("out.jsonl", "out.spacy", "out"):
        assert detect("in.jsonl", "-o", output, "--date-field", "day", *keep).code == 0
    for path in ("out.jsonl", "out/in.jsonl"):
        assert set(parse_lines(Path(path).read_text())[0]) == {"id", "text", "spans", *fields}
    (doc,) = read_docs(Path("out.spacy"), Vocab())
    assert set(doc.user_data["record"]) == {"id", *fields}


def test_keep_leaves_a_doc_its_annotations_and_no_other_user_data(detect):
    of_token, of_doc = ("._.", "mood", 0, None), ("._.", "author", None, None)
    data = {"record": {"url": "u", "mail": "m"}, "phone": "p", of_doc: "a", of_token: "calm"}
    doc = Doc(Vocab(), ["They", "met"], user_data=data)
    DocBin(store_user_data=True, docs=[doc]).to_disk("in.spacy")
    for keep, others in (([], {"phone", of_doc}), (["--keep", "url"], set())):
        assert detect("in.spacy", "-o", "out.spacy", *keep).code == 0
        (doc,) = read_docs(Path("out.spacy"), Vocab())
        assert doc.user_data.keys() & data.keys() == {"record", of_token, *others}
    assert set(doc.user_data["record"]) == {"id", "url"}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.html"])
def test_piped_input_replaces_only_our_own_output(detect, monkeypatch, name):
    def piped():
        reading, writing = os.pipe()
        os.write(writing, b"They met.")
        os.close(writing)
        with open(reading, encoding="utf-8") as pipe:
            monkeypatch.setattr(sys, "stdin", pipe)
            return detect("-o", name)

    assert piped().code == piped().code == 0
    write_lines(Path(name), [RECORD])
    assert "may be what is piped in" in piped().err
    assert parse_lines(Path(name).read_text()) == [RECORD]


def test_an_archive_reads_whole_whatever_its_input_folders_are_called(detect):
    dataset = pytest.importorskip("pyarrow.dataset")
    names = ["date=2020-05-06/a", "_posts/b", "posts/b", "_c"]
    for name in names:
        write_lines(Path(f"in/{name}.jsonl"), [{"text": "They met."}])
    for name in ("out/.gtn-ed/_posts/b.parquet.json", "out/_posts/b.parquet"):  # As 0.3 left them.
        write_lines(Path(name), [{}])
    assert detect("in", "-o", "out", "--shard-format", "parquet").code == 0
    rows = dataset.dataset("out", partitioning="hive").to_table().to_pylist()
    assert {(row["id"], row["date"]) for row in rows} == {(f"{n}.jsonl:1", None) for n in names}
    assert len(list(Path("out").rglob("*.parquet"))) == 4
    assert not list(Path("out").rglob("*.json*"))


def test_an_output_that_is_open_elsewhere_costs_no_result(detect, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    write_lines(Path("in.jsonl"), [RECORD])
    monkeypatch.setattr(Path, "replace", refuse)
    result = detect("in.jsonl", "-o", "events.csv")
    (kept,) = Path().glob("events-*.csv")
    assert result.code == 1 and kept.name in result.err and "They met." in kept.read_text("utf-8")
    assert detect("in.jsonl", "-o", "out").code == 1 and not list(Path("out").rglob("*.jsonl"))


def test_too_much_text_for_a_page_is_refused_before_detection(detect, monkeypatch):
    write_lines(Path("in.jsonl"), [RECORD] * 2000)
    monkeypatch.setattr("spacy_gtn_ed._detect.writing.page.MAX_PAGE_CHARACTERS", 200_000)
    monkeypatch.setattr(Runner, "_annotated", lambda *_: pytest.fail("It ran the pipeline."))
    assert "over the limit" in detect("in.jsonl", "-o", "out.html").err
