import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._detect.reading import files as reading
from spacy_gtn_ed._detect.reading.csv_rows import csv_rows
from spacy_gtn_ed._detect.reading.fields import Fields
from spacy_gtn_ed._detect.reading.sources import Format, list_sources
from spacy_gtn_ed._errors import InputError

CSV_RECORDS = [{"id": "7", "text": 'Troops fired, "twice";\nthen left.', "place": "Köln"}]
CELL = '"Troops fired, ""twice"";\nthen left."'


@pytest.fixture
def read(tmp_path):
    def run(name, content, format=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        [source] = list_sources([tmp_path / name], format, print)
        return [record.fields for record in reading.read(source, **options)]

    return run


@pytest.mark.parametrize(
    "content",
    [
        f"id,text,place\n7,{CELL},Köln\n",
        f"\ufeffid,text,place\r\n7,{CELL},Köln\r\n,,\r\n",
        f"id, text, place\n7, {CELL}, Köln\n",
        f"sep=;\nid;text;place\n7;{CELL};Köln",
        f"id\ttext\tplace\n7\t{CELL}\tKöln\n",
        f"My export,,\n\n ID , Text ,place,\n7,{CELL},Köln,\n",
        f"Posts, by day, for May\nid,text,place\n7,{CELL},Köln\n",
        f"Query,harbour\nDay,2031-05-02\n\nid,text,place\n7,{CELL},Köln\n",
    ],
)
def test_csv_as_spreadsheets_save_it(read, content):
    assert read("a.csv", content) == CSV_RECORDS


@pytest.mark.parametrize(
    "content",
    [
        "key,kind,body\n1,text,They met\n2,text,He died\n",
        "key,kind,body\n1,TEXT,They met, and left.\n",
        "key, kind, body\nx, text, They met\n",
        "key;kind;body\n1;post;Calls, mail, text, and more.\n",
        'key,kind,body\n1,post,"Send a\ntext\nnow"\n',
        "Export\n\nkey\tkind\tbody\nx\ttext\tThey met\n",
    ],
)
def test_a_row_of_data_is_never_the_header(read, content):
    with pytest.raises(InputError, match="The columns are 'key', 'kind', 'body'"):
        read("a.csv", content)


def test_a_table_of_one_column(read):
    rows = 'text\nHe came, and left.\n"Two\nlines"\n"No," she said.\n'
    for title in ("", "Title\n\n", "# Saved in May\n"):
        texts = [record["text"] for record in read("a.csv", title + rows)]
        assert texts == ["He came, and left.", "Two\nlines", '"No," she said.']
    with pytest.raises(InputError, match="The columns are 'body'"):
        read("a.csv", "body\nHello\ntext\nBye\n")


@pytest.mark.parametrize("header", ['"Day\nsent";text', '"Day\r\n\r\nsent";Text'])
def test_a_header_may_take_several_lines(read, header):
    [fields] = read("a.csv", f"Title\n{header}\nMonday;They met.\n")
    assert list(fields.values()) == [f"a.csv:{header.count(chr(10)) + 3}", "Monday", "They met."]


@pytest.mark.parametrize("template", ["{0}\t{1}", "{1}\t{0}", "{0}\t{1}\tx"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"No," she said.', "They met."],
        ['"It is over, he said.', "They met.", 'Nobody died."', "He left."],
        ["They met.", '"Never closed', '"Nor this', 'A 5" shell'],
    ],
)
def test_tsv_that_a_script_wrote_keeps_its_quotes(read, template, texts):
    rows = [("n", "text"), *enumerate(texts)]
    records = read("a.tsv", "".join(template.format(*row) + "\n" for row in rows))
    expected = [(f"a.tsv:{line}", text) for line, text in enumerate(texts, 2)]
    assert [(record["id"], record["text"]) for record in records] == expected


@settings(derandomize=True)
@given(st.lists(st.lists(st.sampled_from(['"', "a", ", ", "\n", "\n\tb"])).map("".join)))
def test_tsv_that_a_spreadsheet_wrote_loses_its_quoting(texts):
    file = io.StringIO(newline="")
    csv.writer(file, "excel-tab").writerows([("n", "text"), *enumerate(texts)])
    file.seek(0)
    assert [row["text"] for _, row in csv_rows(file, "text")] == texts


def test_a_text_file_is_one_record_or_one_a_line(read):
    content = "\ufeffOne.\r\n\r\nTwo.\r\n"
    assert read("a.txt", content) == [{"id": "a.txt", "text": "One.\n\nTwo.\n"}]
    assert read("a.txt", content, Format.lines) == [
        {"id": "a.txt:1", "text": "One."},
        {"id": "a.txt:3", "text": "Two."},
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '\ufeff{"text": "A", "id": 0}\r\n\r\n{"text": "", "id": "b"}'),
        ("a.jsonl.gz", gzip.compress(b'{"text": "A", "id": 0}\n{"text": "", "id": "b"}\n')),
        ("a.json", '[\n{"text": "A", "id": 0},\n{"text": "", "id": "b"}]'),
        ("part-0000", '\n{"text": "A", "id": 0}\n{"text": "", "id": "b"}\n'),
        ("dump", json.dumps([{"text": "A", "id": 0}, {"text": "", "id": "b"}], indent=1)),
        ("a.jsonl", '[{"text": "A", "id": 0}]\n[{"text": "", "id": "b"}]\n'),
        ("dump", '{\n "text": "A",\n "id": 0\n}\n{\n "text": "",\n "id": "b"\n}\n'),
    ],
    ids=["windows", "gzip", "array", "no extension", "indented", "two arrays", "jq"],
)
def test_json_records(read, name, content):
    assert read(name, content) == [{"id": 0, "text": "A"}, {"id": "b", "text": ""}]


def test_a_named_field_becomes_the_text_and_nothing_is_lost(read):
    [fields] = read("a.jsonl", '{"body": "B", "text": "T"}', fields=Fields("body"))
    assert fields == {"id": "a.jsonl:1", "text": "B", "input_text": "T"}
    [fields] = read("a.csv", "text,input_text,body\nT,I,B", fields=Fields("body"))
    assert fields == {"id": "a.csv:2", "text": "B", "input_text": "I", "input_input_text": "T"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "A"}\n{"text": "B', "a.jsonl, line 2: the JSON is cut off"),
        ("a.jsonl", '{"body": "A"}', "line 1: there is no field 'text' among 'body'"),
        ("a.jsonl", '{"text": null}', "should be a string, but is null"),
        ("a.jsonl", "[1]", "should be a JSON object"),
        ("a.jsonl", "[" * 100_000, "Nested too deeply"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "A"}\n', mtime=0)[:-9], "not a whole gzip file"),
        ("a.txt", "A\nKöln".encode("cp1252"), "a.txt, line 2: it is not UTF-8"),
        ("a.txt", "!" * 1001, "symbols in a row"),
        ("a.csv", "text\nA".encode("utf-16"), "line 1: it is not UTF-8"),
        ("a.csv", "id,body\n1,A", "no column is named 'text'"),
        ("a.csv", 'id,text\n1,"A\nB"\n2,C, D', "line 4: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"A\n2,B', "line 2: the row is not valid CSV"),
        ("a.csv", "text,x,x\nA,1,2", "two columns are named 'x'"),
        ("a.spacy", "text", "not a whole .spacy"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_is_named(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_skipping_keeps_the_records_around_a_bad_one(read):
    skipped = []
    records = read(
        "a.jsonl", b'{"text": "A"}\n{"text": "\xff"}\n{"text": "C"}', skip=skipped.append
    )
    assert [record["text"] for record in records] == ["A", "C"]
    assert len(skipped) == 1 and "line 2" in skipped[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '[{"text": "A"},\n{"text": B},\n{"text": "C"}]'),
        ("a.jsonl", '[{"text": "A"},\n{"text": B},\n{"text": "C"}]'),
        ("a.json", '{\n "text": A\n}\n{\n "text": "B"\n}'),
        ("a.json", '[{"text": "é"}, {"text": "B"}]'.encode("cp1252")),
        ("a.json.gz", gzip.compress(b'[{"text": "A"}, {"text": "B"}]', mtime=0)[:-9]),
    ],
    ids=["array", "misnamed array", "jq", "Latin-1", "gzip"],
)
def test_the_rest_of_a_file_is_never_skipped(read, cli, tmp_path, name, content):
    with pytest.raises(InputError, match=name):
        read(name, content, skip=print)
    options = "--skip-bad", "--allow-empty", "--format", "prodigy"
    result = cli("convert", tmp_path / name, tmp_path / "out.spacy", *options)
    assert result.code == 1 and "cannot skip the rest of a file" in result.err


def test_a_file_of_one_broken_object_is_one_bad_record(read):
    skipped = []
    assert read("a.json", '{\n "text": A\n}', skip=skipped.append) == [] and len(skipped) == 1


@pytest.mark.parametrize("content", ["x" * 11, "xxxxx\n" * 2])
def test_a_record_has_a_limit(read, monkeypatch, content):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 10)
    with pytest.raises(InputError, match="over the limit"):
        read("a.txt", content)


def test_folders_give_distinct_names_and_say_what_they_leave_out(tmp_path):
    for name in ("a/x.txt", "b/x.txt", "b/logo.png", "b/.hidden.txt", "b/~$open.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    notes = []
    sources = list_sources([tmp_path / p for p in ("a", "b", "a/x.txt")], None, notes.append)
    assert [source.name for source in sources] == ["a/x.txt", "b/x.txt"]
    assert len(notes) == 1 and "logo.png" in notes[0]
